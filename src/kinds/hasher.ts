import { EDITS } from '../../generators/edits.js';
import { featuresIn } from '../../generators/feature.js';
import { PROBE_TREE } from '../../generators/generate.js';
import { CATALOGUE } from '../../generators/profiles.js';
import type { Case } from '../case/case.js';
import { keeping } from '../case/conditions.js';
import type { Failure } from '../case/problem.js';
import type { Lab } from '../execute/lab.js';
import { localeFolder } from '../host/locales.js';
import { placeholdersIn } from '../host/shell.js';
import { renameAll } from '../tree/edit.js';
import { byteCount, file, isUnreadable, type Tree } from '../tree/tree.js';
import { cacheCheck } from './hasher/cache.js';
import { changeChecks, unreadCheck } from './hasher/change.js';
import { closeLookOf } from './hasher/close-look.js';
import { digestOf } from './hasher/digest.js';
import { MODELS, type Model, REFERENCE } from './hasher/models.js';
import { agreesUnderConditions, agreesWithOracle, checkOfCommand, checkOfScript, recognise } from './hasher/oracle.js';
import { ORACLE_NAMES, resolveHasher } from './hasher/resolve.js';
import { sanitizerChecks } from './hasher/sanitize.js';
import { allVaried, LATER_COPY, leaksInodes, STAY_CHECKS, TOGETHER, unvaried } from './hasher/stay.js';
import { HASHER_TRAITS, type HasherTrait, probeTraits, traitCheck } from './hasher/traits.js';
import { everyTwin, twinsAtBoundaries } from './hasher/twins.js';
import { type Check, type Kind, type Suite, type SuiteOptions, TRIAL_TREE } from './kind.js';
import { ORACLE_CHECK } from './shell-oracle.js';
import { refusedSpecials } from './specials.js';

const PLAIN_PAIR: Tree = [file(1, 'ab', '12'), file(2, 'cd', '34')];
/** Danish sorts `aa` last. A fault that shows on so small a tree costs few runs to explain. */
const SORTED_UNALIKE: Tree = [file(1, 'aa', '1'), file(2, 'z', '2')];
const BOUNDARY_EDITS = EDITS.filter(({ clause }) => clause === 'boundary');

const trial: Check['run'] = async (lab, { tree }) => {
  lab.begin(tree);
  const result = await digestOf(lab);
  return 'problems' in result ? result.problems : [];
};

/** A mismatch with the oracle explains nothing, so the contract is tried on the tree that shows it. */
function* related({ clause, vague, case: { tree } }: Failure, varied: (tree: Tree) => Case): Generator<Case> {
  // Fields that run together around an odd character may well do so without it.
  if (clause === 'boundary' && tree.some(({ path }) => /[^a-z/]/.test(path)))
    yield* everyTwin(PLAIN_PAIR, BOUNDARY_EDITS);
  if (!vague) return;
  const suited = featuresIn(tree, CATALOGUE).flatMap(({ edits = [] }) => edits);
  const edits = EDITS.filter(({ name }, index) => index < 4 || suited.includes(name) || name === 'move-down');
  // Shrinking leaves an odd character alone in its name, where there is nothing to move across it.
  const padded = renameAll(tree, (_, name) => (/^[^a-z]/.test(name) ? `a${name}b` : name));
  yield* tree.length === 1 ? twinsAtBoundaries(tree) : [];
  if (tree.length <= 16)
    yield* [
      ...everyTwin(tree, edits).slice(0, byteCount(tree) > 2 ** 20 ? 6 : 40),
      ...everyTwin(padded, BOUNDARY_EDITS),
    ];
  else yield* everyTwin(tree, EDITS.slice(0, 1)).slice(-2);
  yield varied(tree);
}

function oracleNote(asked: string, model: Model | undefined): string[] {
  if (asked !== 'auto') return [];
  return [
    model
      ? `The tool agrees with the ${model.name} oracle on a one-file tree, so that oracle is in force`
      : 'No known oracle agrees with the tool on a one-file tree, so the contract alone is checked',
  ];
}

async function prepare(lab: Lab, options: SuiteOptions): Promise<Suite> {
  const asked = lab.tool.oracle ? 'command' : (options.oracle ?? 'auto');
  const model = asked === 'auto' ? await recognise(lab, [TRIAL_TREE]) : MODELS.find(({ name }) => name === asked);
  const oracle = model || asked === 'command' ? agreesWithOracle(model) : undefined;
  const agrees =
    oracle &&
    !options.ignore.includes('oracle') &&
    (await oracle.run(lab, { check: 'oracle', tree: PROBE_TREE })).length === 0;
  const leaks = !agrees && (await leaksInodes(lab));

  const probed = HASHER_TRAITS.filter(({ name }) => name !== 'xattrs' || lab.stage.abilities.xattrs);
  const traits = await probeTraits(lab, probed);
  const holds = ({ name }: HasherTrait): boolean | undefined => traits.find((trait) => trait.name === name)?.holds;
  const isRequired = ({ name }: HasherTrait): boolean => options.require.includes(name);
  const checked = probed.filter((trait) => isRequired(trait) || (holds(trait) !== undefined && !oracle));
  const hasHung = lab.troubles > 0;
  const specials = model || hasHung ? { traits: [], without: [] } : await refusedSpecials(lab, trial, options);

  const locales = await localeFolder();
  const omissions = unvaried(lab, options);
  const isVaried = (name: string): boolean =>
    !omissions.some(({ features }) => features.includes(name)) && !options.ignore.includes(name);
  // Only the reference format says what a root that is a symlink means.
  const hasRootLink = model === REFERENCE && options.profile === 'hostile';
  const varied = (tree: Tree, turn = 0): Case => ({
    check: 'together',
    tree,
    conditions: keeping(allVaried(turn, hasRootLink), isVaried),
  });
  const { run } = lab.tool.tool ?? {};
  const hasCache = typeof run === 'string' ? placeholdersIn(run).includes('state') : lab.tool.init !== undefined;

  const sanitizers = sanitizerChecks(lab);
  const contract = [...STAY_CHECKS, ...changeChecks(model, leaks)];
  const shortcut = model && agrees ? agreesUnderConditions(model) : undefined;
  const isIgnored = ({ name, clause = name }: Check): boolean =>
    options.ignore.includes(name) || options.ignore.includes(clause);
  // The shortcut does the work of `together`, so it is not taken if either is ignored.
  const takesShortcut = shortcut !== undefined && !isIgnored(shortcut) && !isIgnored(TOGETHER);
  const stands = new WeakMap<Case, string[]>();
  return {
    checks: [
      ...sanitizers,
      ...(oracle ? [oracle] : []),
      ...(shortcut ? [shortcut] : []),
      ...contract,
      ...(agrees ? [] : [unreadCheck]),
      ...checked.map((trait) => traitCheck(trait, isRequired(trait) || holds(trait) === true, isRequired(trait))),
      ...(hasCache ? [cacheCheck(model)] : []),
    ],
    *cases({ tree, flags, history, conditions }, { number, round }) {
      for (const { name } of sanitizers) yield { check: name, tree };
      const isReadable = !tree.some(isUnreadable);
      // After two rounds, each variation has met each feature. From then on every third pool will do.
      const hasTurn = isReadable && (round < 2 || number % 3 === 0 || flags !== undefined);
      const all = hasTurn ? { ...conditions, ...varied(tree, number).conditions } : undefined;
      if (all && takesShortcut && round > 0 && !flags) {
        // The tree keeps its holes and hard links, since this is its only run.
        yield { check: shortcut.name, tree, conditions: { ...all, sparse: false, hardlink: false } };
      } else {
        yield { check: oracle ? 'oracle' : 'unread', tree };
        if (model) yield { check: ORACLE_CHECK, tree };
        if (all) yield { check: 'together', tree, flags, conditions: all };
      }
      if (!isReadable) return;
      if (oracle && !agrees) yield { check: 'unread', tree };
      if (hasCache) yield { check: 'cache', tree, history };
    },
    closeLook: closeLookOf(agrees === true, checked, stands),
    standsFor: (subject) => stands.get(subject) ?? [],
    opening: [
      ...(asked === 'command' ? [{ check: ORACLE_CHECK, tree: TRIAL_TREE }] : []),
      { check: 'repeat', tree: PROBE_TREE },
      varied(SORTED_UNALIKE),
      ...(isVaried('copied-later') ? [LATER_COPY] : []),
    ],
    faultChecks: ['together'],
    related: (failure) => related(failure, varied),
    oracleCheck: model ? checkOfScript(model) : oracle && checkOfCommand(contract, varied),
    traits: [...traits, ...specials.traits],
    without: [
      ...specials.without,
      ...omissions,
      { features: model?.without ?? [], why: `the ${model?.name} oracle is not defined on them` },
    ],
    notChecked: [
      ...(oracle ? [] : [{ what: "the digest's value", why: 'no oracle is in force' }]),
      ...(locales
        ? []
        : [{ what: "the C library's sort order in other locales", why: 'localedef cannot build a locale here' }]),
    ],
    notes: oracleNote(asked, model),
    oracle: model?.name ?? (oracle ? undefined : 'none'),
  };
}

/** Prints a digest of a tree. It is compared with an oracle where it has a known format, and always with itself, on twins. */
export const hasher: Kind = {
  name: 'hasher',
  commands: { tool: ['tree'] },
  traits: HASHER_TRAITS.map(({ name }) => name),
  clauses: ['no-digest', 'unreadable', 'oracle', 'clock'],
  oracles: ORACLE_NAMES,
  resolve: resolveHasher,
  trial,
  diagnoses: sanitizerChecks,
  prepare,
};
