import type { CaseFeature } from '../../generators/dimensions/dimension.js';
import { momentsOf } from '../../generators/dimensions/moments.js';
import { weightOf } from '../../generators/smaller.js';
import { encodeCase } from '../case/encoding.js';
import { type Failure, isAboutTimes, UNSTABLE } from '../case/problem.js';
import { OutOfTime } from '../execute/executor.js';
import type { Log } from '../execute/log.js';
import { redact } from '../host/secrets.js';
import { faultWords } from '../report/fault-words.js';
import { outputOf } from '../report/output.js';
import type { SavedCase } from '../report/saved-case.js';
import type { Evidence, Symptom as StoredSymptom } from '../report/schema.js';
import { briefSteps } from '../report/script/brief.js';
import { renderRepro } from '../report/script/repro.js';
import { lowerFirst, upperFirst } from '../report/text.js';
import { mapBytes, outline } from '../tree/content.js';
import { differences } from '../tree/differences.js';
import { byId } from '../tree/edit.js';
import { encodeTree } from '../tree/encoding.js';
import { type Entry, isFile, payloadOf, type Tree } from '../tree/tree.js';
import type { Symptom } from '../triage/symptom.js';
import { blanked } from './from.js';
import type { Session } from './session.js';
import { storyOf } from './story.js';

/** A report draws no more of a tree than this. The saved case has all of it, up to its own limit. */
const MOST_DRAWN = { entries: 2000, bytes: 2 ** 18 };
const MOST_SAVED_BYTES = 16 * 2 ** 20;

const literalBytes = (tree: Tree): number =>
  tree.reduce((sum, entry) => sum + 40 + entry.path.length + outline(payloadOf(entry)).length, 0);
const isDrawable = (tree: Tree): boolean => tree.length <= MOST_DRAWN.entries && literalBytes(tree) <= MOST_DRAWN.bytes;

/** A tool can write its environment into the tree that it makes. */
const withoutSecrets = (entry: Entry): Entry =>
  isFile(entry) ? { ...entry, data: mapBytes(entry.data, redact) } : entry;

/** The tree at each run, without the mtimes that every change moves. */
const treesAtEachRun = ({ case: subject }: Failure): Tree[] =>
  momentsOf(subject).map(({ tree }) =>
    tree.map((entry) => {
      const original = byId(subject.tree, entry.id)?.mtime;
      const isOlder = isFile(entry) && entry.mtime !== undefined && entry.mtime < 1_599_000_000;
      return { ...entry, mtime: isOlder ? entry.mtime : original };
    }),
  );

/** A result is drawn without those mtimes too, unless they are what is wrong. */
function withoutMovedTimes(tree: Tree, { case: subject, proof }: Failure, later: readonly Tree[]): Tree {
  if (later.length === 0 || isAboutTimes(proof)) return tree;
  const drawn = new Set([subject.tree, ...later].flat().map(({ mtime }) => mtime));
  return tree.map((entry) => (drawn.has(entry.mtime) ? entry : { ...entry, mtime: undefined }));
}

/** A history's result is mostly compared with its last tree, which is drawn anyway. */
const isLastTree = (tree: Tree | undefined, later: readonly Tree[]): boolean =>
  differences(tree ?? [], later.at(-1) ?? tree ?? []).length === 0;

/** A failure as a report shows it, before anything is known of its cause. */
export function evidenceOf(failure: Failure, log?: Log): Evidence {
  const { beside, case: subject } = failure;
  const { tree, flags, fault } = subject;
  const [, ...later] = subject.history ? treesAtEachRun(failure) : [];
  const drawn = (some: Tree | undefined): Evidence['tree'] =>
    some && isDrawable(some) ? encodeTree(withoutMovedTimes(some, failure, later).map(withoutSecrets)) : undefined;
  return {
    title: failure.statement,
    severity: failure.severity,
    dataLoss: failure.dataLoss || undefined,
    trees: 1,
    entries: tree.length,
    needs: [],
    flags: flags?.length ? [...flags] : undefined,
    fault: fault && { effect: fault.effect, call: fault.call, area: fault.area, words: faultWords(fault, log?.hit) },
    expected: redact(failure.expected),
    actual: redact(failure.actual),
    likely: failure.likely,
    ...outputOf(failure, log),
    tree: encodeTree(isDrawable(tree) ? tree : blanked(tree.slice(0, MOST_DRAWN.entries))),
    laterTrees: later.length > 0 && later.every(isDrawable) ? later.map(encodeTree) : undefined,
    expectedTree:
      beside?.first === tree || (subject.history && isLastTree(beside?.first, later))
        ? undefined
        : drawn(beside?.first),
    twin: drawn(beside?.tree),
    labels: beside && isDrawable(beside.tree) ? beside.labels : undefined,
  };
}

const listed = (items: readonly string[]): string => new Intl.ListFormat('en').format(items);

type Wording = (feature: CaseFeature) => string;

/** "with -b and a link as the destination", "when a file is edited". */
function phrasesOf(features: readonly CaseFeature[], wordsOf: Wording): string[] {
  return (['with', 'depending on', 'when'] as const).flatMap((conjunction) => {
    const own = features.filter((feature) => (feature.conjunction ?? 'with') === conjunction);
    const flagsFirst = own.toSorted((a, b) => Number(b.words.startsWith('-')) - Number(a.words.startsWith('-')));
    return own.length > 0 ? [`${conjunction} ${listed(flagsFirst.map(wordsOf))}`] : [];
  });
}

/** The trigger, and then what goes wrong. */
function titleOf({ failure, trigger, key }: Symptom, catalogue: readonly CaseFeature[], wordsOf: Wording): string {
  const { statement, covers = [] } = failure;
  const isChange = ({ conjunction }: CaseFeature): boolean => conjunction === 'when';
  const rare = key.trigger.length > 0 ? trigger.features : [];
  // An everyday change, such as a second run, is worth saying where no other is.
  const everyday = catalogue.filter((feature) => isChange(feature) && key.everydayNeeds.includes(feature.name));
  const named = rare.some(isChange) ? rare : [...rare, ...everyday.slice(-1)];
  const unsaid = named.filter(({ name, words }) => !covers.includes(name) && !lowerFirst(statement).includes(words));
  const phrases = phrasesOf(unsaid, wordsOf);
  return upperFirst([...phrases, phrases.length > 0 ? lowerFirst(statement) : statement].join(', '));
}

/** What a symptom keeps from being checked. A tool that stops hides all else, and a wrong digest on every tree hides other wrong ones. */
function hiddenBy({ trigger, key }: Symptom, wordsOf: Wording): string | undefined {
  const phrases = phrasesOf(trigger.features, wordsOf);
  const cases = phrases.length > 0 ? `cases ${phrases.join(', ')}` : 'all trees';
  const own = trigger.features.find(({ hides }) => hides)?.hides;
  if (own) return own;
  if (key.fatal) return `everything else on ${cases}`;
  return key.vague && key.trigger.length === 0 ? `other differences from the oracle on ${cases}` : undefined;
}

/** A feature's hint counts only if taking that one feature away cured the failure, and the failure is of the sort that the hint explains. */
function hintOf({ failure, trigger, key }: Symptom): string | undefined {
  const fits = ({ likely, likelyIn }: CaseFeature): boolean =>
    likely !== undefined && (likelyIn?.includes(failure.clause) ?? true);
  const circumstance = trigger.features.find((feature) => feature.circumstance && fits(feature));
  const [only, ...others] = key.trigger.length > 0 ? trigger.features.filter((feature) => !feature.circumstance) : [];
  return (circumstance ?? (only && others.length === 0 && fits(only) ? only : undefined))?.likely ?? failure.likely;
}

function savedCaseOf({ kind, settings, subject, receipt }: Session, title: string, failure: Failure): SavedCase {
  const unstable = failure.clause === UNSTABLE || undefined;
  const comparesTwo =
    (failure.proof?.by === 'outputs' && failure.proof.firstWord && !failure.case.history) || undefined;
  return {
    schema: 2,
    comparesTwo,
    kind: kind.name,
    title,
    ...encodeCase(failure.case),
    unstable,
    fatal: failure.fatal,
    settings,
    subject,
    receipt,
  };
}

/** Runs a failure once more while noting all that is done. Nothing if there is no time left. */
const recordingOf = ({ executor }: Session, failure: Failure): Promise<Log | undefined> =>
  executor.run(failure.case, { record: true, hurry: failure.severity === 'hang' }).then(
    ({ log }) => log,
    (error: unknown) => (error instanceof OutOfTime ? undefined : Promise.reject(error)),
  );

/** A symptom as a report stores it, with its saved case and its script. */
export async function describeSymptom(
  session: Session,
  symptom: Symptom,
  place?: { index: number; seed: number },
): Promise<StoredSymptom> {
  const { failure, key, trigger, unfinished } = symptom;
  const { tree } = failure.case;
  const wordsOf = (feature: CaseFeature): string => symptom.exactly[feature.name] ?? feature.words;
  const title = titleOf(symptom, session.space.catalogue, wordsOf);
  // The second tree of --from has the user's own bytes. Unless shrinking ended, they have not been shown to matter.
  const isPrivate = session.options.from !== undefined && place?.index === 1;
  const isWithheld = isPrivate && unfinished;
  const isSavable = literalBytes(tree) <= MOST_SAVED_BYTES && !isWithheld;
  const log =
    isSavable && isDrawable(tree)
      ? (session.recordings.get(failure.case) ?? (await recordingOf(session, failure)))
      : undefined;
  const shown = isWithheld
    ? {
        ...failure,
        case: { ...failure.case, tree: blanked(tree) },
        expected: 'withheld',
        actual: 'withheld: it may quote your files',
        output: undefined,
        beside: undefined,
      }
    : failure;
  const story = log && storyOf(session, title, failure, log);
  return {
    ...evidenceOf(shown, log),
    title,
    needs: [...trigger.features.map(wordsOf), ...(symptom.place ? [symptom.place] : [])],
    likely: hintOf(symptom),
    steps: story && briefSteps(story),
    seed: session.options.from === undefined ? (place?.seed ?? 0) : undefined,
    unfinished: unfinished || undefined,
    private: (isPrivate && !isWithheld) || undefined,
    origin: {
      key,
      statement: failure.statement,
      index: place?.index ?? -1,
      weight:
        weightOf(tree) +
        2 * (failure.case.flags?.length ?? 0) +
        (failure.case.operands?.length ?? 0) +
        (failure.case.history?.flat().length ?? 0),
      hides: hiddenBy(symptom, wordsOf),
      case: isSavable ? savedCaseOf(session, title, failure) : undefined,
      script: story && renderRepro(story),
    },
  };
}
