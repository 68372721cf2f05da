import { z } from 'zod';
import type { Change } from '../case/changes.js';
import type { Conditions } from '../case/conditions.js';
import type { Fault } from '../case/fault.js';
import { validate } from '../host/json-file.js';
import { allVaried } from '../kinds/hasher/stay.js';
import { sizeOf } from '../tree/content.js';
import { byId } from '../tree/edit.js';
import { decodeTree } from '../tree/encoding.js';
import { storedTree } from '../tree/schema.js';
import { freshId, isFile } from '../tree/tree.js';
import { type Key, nameOfKey } from '../triage/symptom.js';

// Format 1 of a saved case had a whole twin tree, and a number from which each check chose its own
// conditions. Reports held such cases, and an older form of their symptoms' keys.

const caseOfFormat1 = z.looseObject({
  kind: z.string(),
  check: z.string(),
  tree: storedTree,
  twin: storedTree.optional(),
  twinLayout: z.unknown().optional(),
  focus: z.int().optional(),
  variant: z.int().min(0).default(0),
  respects: z.array(z.string()).optional(),
});

type OldCase = z.infer<typeof caseOfFormat1>;

const WAITING: Readonly<Record<string, Conditions>> = {
  clock: { later: true },
  ctime: { ctime: true },
  'birth-time': { 'copied-later': true },
};

function ofHasher({ check, focus, variant, respects = [] }: OldCase): object {
  const varied = { ...allVaried(variant, true), 'root-link': true };
  const names = check === 'together' ? respects : Object.keys(varied).filter((name) => name === check);
  if (focus !== undefined) return { edit: { name: check, entry: focus } };
  if (Object.hasOwn(WAITING, check)) return { check: 'birth-time', conditions: WAITING[check], comparesTwo: true };
  if (names.length === 0) return { fatal: check.endsWith('san') || undefined };
  return {
    check: 'together',
    conditions: Object.fromEntries(Object.entries(varied).filter(([name]) => names.includes(name))),
    comparesTwo: true,
  };
}

/** The change between two runs that leads to the twin. */
function changesOf({ tree, twin, focus }: OldCase): Change[] {
  const first = decodeTree(tree);
  const before = byId(first, focus);
  const after = decodeTree(twin ?? []).find(({ path }) => path === before?.path);
  if (!before || !after) return [];
  if (!isFile(before) || !isFile(after))
    return [{ op: isFile(after) ? 'file' : 'symlink', made: freshId(first), at: { of: before.id } }];
  const growth = sizeOf(after.data) - sizeOf(before.data);
  return [{ op: 'edit', entry: before.id, how: growth === 0 ? 'first-byte' : growth > 0 ? 'append' : 'truncate' }];
}

function faultOf({ kind, check, tree, focus, variant }: OldCase): Fault {
  const common = { effect: 'error', run: 1, occurrence: 1, lasting: true } as const;
  const [first = 'tool', second = first] = kind === 'archiver' ? ['pack', 'unpack'] : [];
  if (check === 'unreadable-source') {
    const type = tree.find(({ id }) => id === focus)?.type ?? 'file';
    return {
      ...common,
      command: first,
      call: 'open',
      area: 'tree',
      entry: focus,
      type,
      writes: false,
      errno: 'EACCES',
    };
  }
  const command = variant % 2 === 0 ? first : second;
  return {
    ...common,
    command,
    call: 'write',
    area: command === 'pack' ? 'archive' : 'out',
    type: 'file',
    writes: true,
    errno: 'ENOSPC',
  };
}

function partsOf(old: OldCase): object {
  const { kind, check, variant } = old;
  if (kind === 'hasher') return ofHasher(old);
  if (check.startsWith('rerun')) return { check: 'rerun', history: [changesOf(old)] };
  if (check === 'unreadable-source' || check === 'full-destination') return { check: 'copy', fault: faultOf(old) };
  return { conditions: { order: variant % 3 } };
}

/** A saved case in today's format. `where` begins the error for one that is damaged. */
export function migrateCase(stored: { schema?: unknown }, where: string): unknown {
  if (stored.schema !== 1) return stored;
  const old = validate(caseOfFormat1, stored, where);
  return { ...old, ...partsOf(old), schema: 2 };
}

const texts = z.array(z.string());
const oldKey = z.object({
  clause: z.string(),
  role: z.string(),
  trigger: texts,
  kin: z.array(texts),
  needs: texts,
  universal: z.boolean(),
});

const oldReport = z.looseObject({
  findings: z.array(
    z.looseObject({
      symptoms: z.array(z.looseObject({ origin: z.looseObject({ key: oldKey, case: z.looseObject({}) }).optional() })),
    }),
  ),
  overlaps: z.array(z.looseObject({ symptoms: texts })).optional(),
});

const EVERYDAY = ['file', 'several', 'nesting'];

function keyOf({ clause, role, trigger, kin, needs, universal }: z.infer<typeof oldKey>): Key {
  const familyOf = (words: string): Key['trigger'][number]['families'][number] => {
    const [name = words, quorum = 2] = words.split(':');
    return { name, quorum: Number(quorum) };
  };
  return {
    clause,
    vague: role === 'oracle' || undefined,
    fatal: role === 'run' || undefined,
    singleCause: universal || undefined,
    trigger: universal ? [] : trigger.map((name, index) => ({ name, families: (kin[index] ?? []).map(familyOf) })),
    needs: needs.filter((name) => !EVERYDAY.includes(name)),
    everydayNeeds: needs.filter((name) => EVERYDAY.includes(name)),
  };
}

/** A report with today's keys and saved cases in it. Any other value comes back as it is. */
export function migrateReport(stored: object, where: string): unknown {
  const { data: report } = oldReport.safeParse(stored);
  if (!report) return stored;
  const names = new Map<string, string>();
  const findings = report.findings.map((finding) => ({
    ...finding,
    symptoms: finding.symptoms.map(({ origin, ...symptom }) => {
      if (!origin) return symptom;
      const { clause, trigger, needs } = origin.key;
      const key = keyOf(origin.key);
      names.set([clause, ...(trigger.length > 0 ? trigger : needs)].join('.'), nameOfKey(key));
      return { ...symptom, origin: { ...origin, key, case: migrateCase(origin.case, where) } };
    }),
  }));
  const overlaps = report.overlaps?.map((overlap) => ({
    ...overlap,
    symptoms: overlap.symptoms.map((name) => names.get(name) ?? name),
  }));
  return { ...report, findings, overlaps };
}
