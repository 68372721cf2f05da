import type * as NodeFs from 'node:fs';
import { createFsFromVolume, Volume } from 'memfs';
import { type Bytes, toBuffer, toText, utf8 } from '../tree/bytes.js';
import { expand } from '../tree/content.js';
import { CASE_FOLDER } from '../tree/outside.js';
import type { Step } from '../tree/steps.js';
import type { Entry } from '../tree/tree.js';
import type { Disk } from './abilities.js';
import { type Found, toEntries } from './scan.js';

/**
 * A memfs volume as the folder of a case. It holds UTF-8 names and whole seconds, and no special files,
 * holes, attributes or ACLs.
 */
export function memoryDisk(): { disk: Disk; fs: typeof NodeFs } {
  const volume = new Volume();
  const fs = createFsFromVolume(volume) as unknown as typeof NodeFs;
  const at = (path: Bytes): string => `${CASE_FOLDER}/${toText(path).replace(/^\//, '')}`.replace(/\/\.$/, '');

  function* walk(path: string, below = ''): Generator<[path: string, below: string, info: NodeFs.Stats]> {
    const info = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!info) return;
    yield [path, below, info];
    if (info.isDirectory())
      for (const name of fs.readdirSync(path)) yield* walk(`${path}/${name}`, below ? `${below}/${name}` : name);
  }

  function carryOut(step: Step): void {
    const path = at(step.path);
    if (step.op === 'mkdir') fs.mkdirSync(path, 0o755);
    else if (step.op === 'write') fs.writeFileSync(path, toBuffer(expand(step.data)), { mode: 0o644 });
    else if (step.op === 'symlink') fs.symlinkSync(toText(step.target), path);
    else if (step.op === 'link') fs.linkSync(at(step.from), path);
    else if (step.op === 'rename') fs.renameSync(at(step.from), path);
    else if (step.op === 'chmod') fs.chmodSync(path, step.mode);
    else if (step.op === 'remove')
      for (const [inner, , info] of [...walk(path)].reverse())
        (info.isDirectory() ? fs.rmdirSync : fs.unlinkSync)(inner);
    else if (step.op === 'touch' || step.op === 'touch-all')
      for (const [inner] of step.op === 'touch' ? [[path]] : walk(path))
        fs.lutimesSync(inner ?? path, new Date(step.atime * 1000), new Date(step.mtime * 1000));
  }

  function payloadAt(path: string, info: NodeFs.Stats): Bytes {
    if (info.isFile()) return fs.readFileSync(path, 'latin1');
    return info.isSymbolicLink() ? utf8(fs.readlinkSync(path)) : '';
  }

  function scan(root: Bytes): Entry[] {
    const firstWithInode = new Map<number, number>();
    const found = [...walk(at(root))].map(([path, below, info], index): Found => {
      const first = firstWithInode.get(info.ino) ?? index;
      firstWithInode.set(info.ino, first);
      return {
        path: utf8(below),
        mode: info.mode,
        mtime: Math.floor(info.mtimeMs / 1000),
        nanos: 0,
        first,
        links: info.nlink,
        allocatedBytes: info.size,
        acl: false,
        payload: payloadAt(path, info),
        xattr: '',
      };
    });
    return toEntries(found);
  }

  const clear = (): void => {
    volume.reset();
    fs.mkdirSync(`${CASE_FOLDER}/tmp`, { recursive: true, mode: 0o755 });
  };
  clear();
  const disk: Disk = {
    folder: CASE_FOLDER,
    outFolder: CASE_FOLDER,
    apply: (steps) => steps.forEach(carryOut),
    clear,
    settle: async () => undefined,
    scan: async (root) => scan(root),
  };
  return { disk, fs };
}
