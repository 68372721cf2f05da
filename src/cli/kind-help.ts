import type { KindName } from './campaign-options.js';

interface KindHelp {
  readonly describe: string;
  /** Each is a call, without the program's name, and a remark. */
  readonly examples: readonly (readonly [string, string])[];
  /** Words that people type in place of its name. */
  readonly calledFor: readonly string[];
}

export const KIND_HELP: Readonly<Record<KindName, KindHelp>> = {
  hasher: {
    describe: 'Test a directory hasher; by default the bundled one',
    examples: [
      ["hasher --tool './my-hasher {tree}'", 'Its digest is the first word that it prints'],
      ['hasher --trees 1000', 'The bundled hasher against the shell oracle'],
      ['hasher --source draft.cpp', 'Compile and test a C++ file'],
    ],
    calledFor: ['checksum', 'digest', 'sha256sum', 'dirhash'],
  },
  copier: {
    describe: 'Test a tool that makes {out} a copy of {tree}',
    examples: [["copier --tool 'cp -a {tree} {out}'", '{out} does not exist yet']],
    calledFor: ['copy', 'cp', 'copytree'],
  },
  mover: {
    describe: 'Test a tool that moves {tree} to {out}',
    examples: [["mover --tool 'mv {tree} {out}'", 'On one device, and across two']],
    calledFor: ['move', 'mv', 'rename'],
  },
  syncer: {
    describe: 'Test a tool that keeps {out} equal to a changing {tree}',
    examples: [["syncer --tool 'rsync -a --delete {tree}/ {out}'", '{out} exists; {state} is a folder of its own']],
    calledFor: ['sync', 'mirror', 'rsync', 'rclone', 'unison'],
  },
  archiver: {
    describe: 'Test a round trip through {archive}',
    examples: [
      [
        "archiver --pack 'tar -C {tree} -cf {archive} .' --unpack 'tar -C {out} -xpf {archive}'",
        '{out} exists and is empty',
      ],
    ],
    calledFor: ['archive', 'tar', 'zip', 'pack', 'unzip', 'cpio', '7z'],
  },
  backup: {
    describe: 'Test that every backup of a changing {tree} restores',
    examples: [
      [
        "backup --save 'cp -aT {tree} {state}/{number}' --restore 'cp -a {state}/{number}/. {out}'",
        '{number} counts from 1',
      ],
    ],
    calledFor: ['restic', 'borg', 'kopia', 'snapshot', 'restore'],
  },
  lister: {
    describe: 'Test a tool that prints every path under {tree}',
    examples: [
      ["lister --tool 'find {tree} -mindepth 1 -print0'", 'Paths may be relative, and end in NUL or a newline'],
    ],
    calledFor: ['list', 'find', 'walk', 'walker', 'fd'],
  },
  dupes: {
    describe: 'Test a tool that prints groups of equal files',
    examples: [["dupes --tool 'jdupes -rq {tree}'", 'An empty line separates groups']],
    calledFor: ['duplicates', 'dedup', 'fdupes', 'jdupes'],
  },
  compare: {
    describe: 'Test that two commands do the same',
    examples: [
      [
        "compare --tool 'busybox cp {flags} {paths} {path}' --oracle 'cp {flags} {paths} {path}'",
        'Flags and operands are generated',
      ],
      ["compare --tool 'find {tree} -delete' --oracle 'rm -rf {tree}'", 'Success, stdout and the disk must agree'],
    ],
    calledFor: ['diff', 'rm', 'ln', 'ls', 'du', 'glob', 'coreutils'],
  },
};
