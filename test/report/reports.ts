import type { Evidence, Finding, Report } from '../../src/report/schema.js';
import { utf8 } from '../../src/tree/bytes.js';
import { encodeTree } from '../../src/tree/encoding.js';
import { plainName } from '../../src/tree/paths.js';
import { directory, type Entry, file, symlink, toTree } from '../../src/tree/tree.js';

export const stored = (...entries: Entry[]): NonNullable<Evidence['tree']> => encodeTree(toTree(entries));

export const manyFiles = (count: number): Entry[] =>
  Array.from({ length: count }, (_, at) => file(at + 1, plainName(at), ''));

export const chain = (depth: number, data: string): Entry[] => [
  ...Array.from({ length: depth }, (_, at) => directory(at + 1, `${'a/'.repeat(at)}a`)),
  file(depth + 1, `${'a/'.repeat(depth)}f`, data),
];

export function finding(overrides: Partial<Finding> = {}, others: readonly string[] = []): Finding {
  const own = {
    title: 'It fails',
    severity: 'wrong',
    trees: 1,
    entries: 1,
    needs: [] as string[],
    ...overrides,
  } as const;
  const symptoms = [own.title, ...others].map((title) => ({
    ...own,
    title,
  }));
  return { id: 'it-fails', symptoms, ...own };
}

export const report = (overrides: Partial<Report> = {}): Report => ({
  schema: 1,
  command: 'hasher',
  subject: './my-hasher {tree}',
  status: 'complete',
  startedAt: '2025-03-04T05:06:07.000Z',
  seconds: 3.14,
  seed: 8841,
  trees: { run: 1000, failed: 0 },
  runs: 4212,
  settings: { profile: 'default', jobs: 2, without: ['fifo', 'socket'] },
  versions: { difftest: '0.1.0', node: '20.20.0' },
  findings: [],
  gone: [],
  checks: [{ name: 'rerun', words: 'a second run gives the same digest', run: 1000, failed: 0 }],
  coverage: [{ name: 'symlink', words: 'a symlink', run: 412, failed: 0 }],
  traits: [],
  notChecked: [],
  notes: [],
  tables: [],
  ...overrides,
});

export const retargeted = finding(
  {
    id: 'retarget-symlink',
    title: 'A retargeted symlink leaves the digest unchanged',
    trees: 412,
    needs: ['a symlink'],
    expected: 'two different digests',
    actual: 'both are e3b0c44298fc1c14',
    likely: 'The link is followed or skipped; hash its target text.',
    tree: stored(symlink(1, 'a', 'b')),
    twin: stored(symlink(1, 'a', 'c')),
    labels: ['before', 'after'],
    replay: 'difftest replay results/hasher-8841/findings/retarget-symlink.json',
    repro: 'results/hasher-8841/findings/retarget-symlink/repro.sh',
  },
  ['An added symlink leaves the digest unchanged'],
);

export const campaign = report({
  trees: { run: 1000, failed: 530 },
  findings: [
    retargeted,
    finding({
      id: 'invalid-name',
      title: 'Names that are not UTF-8 hash alike',
      trees: 131,
      tree: stored(directory(1, utf8('日本')), file(2, `${utf8('日本')}/a\xff`, 'x\n'), file(3, 'z', '')),
      twin: stored(directory(1, utf8('日本')), file(2, `${utf8('日本')}/a\xfe`, 'x\n'), file(3, 'z', '')),
    }),
    finding({
      id: 'deep',
      title: 'The tool crashes on a deep tree',
      severity: 'crash',
      trees: 9,
      tree: stored(...chain(100, 'x')),
      unfinished: true,
      output: Array.from(
        { length: 20 },
        (_, at) => `    #${at} 0x55d0c8a1 in walk(std::filesystem::path const&) draft.cpp:41`,
      ).join('\n'),
    }),
    finding({
      id: 'wide',
      title: 'An added entry is missed in a large directory',
      accepted: true,
      trees: 2,
      tree: stored(...manyFiles(999)),
      twin: stored(...manyFiles(1000)),
    }),
  ],
  gone: ['old-bug'],
  checks: [
    { name: 'rerun', words: 'a second run gives the same digest', run: 1000, failed: 0 },
    { name: 'retarget', words: 'another target changes the digest', run: 412, failed: 412 },
    { name: 'order', words: 'listing order does not matter', run: 0, failed: 0 },
  ],
  coverage: Array.from({ length: 130 }, (_, at) => ({
    name: `feature-${at}`,
    words: `a name with oddity number ${at}`,
    run: at === 7 ? 0 : 40 + at,
    failed: at % 9 === 0 ? 40 : 0,
  })),
  traits: [{ name: 'exec-bit', holds: false, words: 'ignores the exec bit' }],
  notChecked: [
    { what: 'the reference digest', why: 'hidden by cause 2' },
    { what: 'listing order', why: 'hidden by cause 2' },
  ],
  notes: ['No oracle agrees with the tool, so only the contract was checked.'],
});

const {
  symptoms: _,
  id: __,
  ...underFault
} = finding({
  title: 'When listing a directory fails, an entry is missing from the result',
  dataLoss: true,
  fault: { effect: 'error', call: 'list', area: 'tree', words: 'the first getdents64 on tree/a fails with EIO' },
  steps: ['# not as root', 'mkdir tree; printf 1 >tree/a', `strace ${'-P tree/a '.repeat(20)}my-sync tree out`],
  tree: stored(file(1, 'a', '1')),
  laterTrees: [stored(file(1, 'a', '2'))],
  expectedTree: stored(file(1, 'a', '1')),
  twin: stored(),
  labels: ['saved as 1', 'restored'],
  output: 'cannot list a',
  outputOf: 'save',
});

/** A report on a history under a fault, whose finding has this script. */
export function withScript(script: string, overrides: Partial<Evidence> = {}): Report {
  const key = { clause: 'failed-list', trigger: [], needs: [], everydayNeeds: [] };
  const origin = { key, index: -1, weight: 1, script, case: { title: 'The saved title' } };
  const evidence = { ...underFault, ...overrides };
  return report({
    programs: [{ name: 'my-sync', version: '1.2' }],
    findings: [{ ...evidence, id: 'failed-list', symptoms: [{ ...evidence, origin }] }],
  });
}

export const gate = report({
  command: 'matrix',
  subject: 'pool.cpp',
  seed: 0,
  runs: 8,
  trees: { run: 0, failed: 0 },
  checks: [],
  coverage: [],
  findings: [
    finding({
      title: 'A slot is used after its release',
      trees: 3,
      listing: { label: 'operations', text: 'acquire 0\nrelease 0\n' },
      output: 'ERROR: AddressSanitizer: heap-use-after-free',
    }),
    finding({ id: 'shadow', title: 'A name is shadowed', severity: 'advice' }),
  ],
  tables: [
    {
      title: 'Builds',
      columns: ['build', 'result'],
      rows: [
        ['asan', 'failed'],
        ['tsan', 'passed'],
      ],
    },
  ],
  funnel: { extracted: 40, proposed: 38, compiled: 30, ran: 29, accepted: 27 },
});

/** Each of these is markup or a command somewhere, and must come out as written. */
export const ACTIVE_TEXT = [
  '<script>document.title="owned"</script>',
  '"><img src=x onerror=alert(1)>',
  "</style></title></pre><!-- ' &amp; &foo;",
  ']]> <![CDATA[',
  '``` `a` ~~~ | \\| b',
  '@someone #12 :smile: $(touch x) **bold** _it_ [a](b) www.example.invalid https://example.invalid',
].join(' ');

const INVISIBLE_TEXT = '\x1b[2J\0\r\x7f\x9b\ud800\ufffe\u202e\u2028';
export const SPELLED_OUT = '\\x1b[2J\\0\\r\\x7f\\u{9b}\\u{d800}\\u{fffe}\\u{202e}\\u{2028}';

/** Any character that no format may hold raw. */
export const RAW = /(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\ufffe]/u;

/** A report with `text` in every string that the schema leaves free. */
export function filledWith(text: string): Report {
  const name = utf8(text).replace(/[/\0]/g, '').slice(0, 200);
  const tally = { name: text, words: text, run: 1, failed: 0 };
  const [title, expected, actual, likely, output, repro, replay] = Array<string>(7).fill(text);
  const evidence = {
    ...{ title, expected, actual, likely, output, repro, replay },
    needs: [text],
    steps: [text],
    outputOf: text,
    fault: { effect: 'error', call: 'read', area: 'tree', words: text },
    labels: [text, text] as [string, string],
    listing: { label: text, text },
    tree: stored(file(1, `${name}\xff`, utf8(text)), symlink(2, 'link', name || 'a')),
    twin: stored({ ...file(1, `${name}\xfe`, ''), xattr: utf8(text) }),
  };
  return report({
    command: text,
    subject: text,
    programs: [{ name: text, version: text }],
    settings: { [text]: text, list: [text] },
    versions: { [text]: text },
    findings: [finding(evidence, [`${text}!`]), finding({ id: 'other', title: text, file: text, accepted: true })],
    gone: [text],
    checks: [tally],
    coverage: [tally],
    traits: [{ name: text, holds: true, words: text }],
    notChecked: [{ what: text, why: text }],
    notes: [text],
    tables: [{ title: text, columns: [text, 'last'], rows: [[text, 'end']] }],
  });
}

export const hostile = filledWith(`${ACTIVE_TEXT} ${INVISIBLE_TEXT}\n# heading\n\`\`\`\n<b>`);
