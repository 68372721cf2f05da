import { conditionsDimension } from '../../generators/dimensions/conditions.js';
import type { Dimension } from '../../generators/dimensions/dimension.js';
import { faultDimension } from '../../generators/dimensions/fault.js';
import { flagsDimension } from '../../generators/dimensions/flags.js';
import { historyDimension } from '../../generators/dimensions/history.js';
import { operandsDimension } from '../../generators/dimensions/operands.js';
import { patternsDimension } from '../../generators/dimensions/patterns.js';
import { treeDimension } from '../../generators/dimensions/tree.js';
import { generatedTwins, twinDimension } from '../../generators/dimensions/twin.js';
import type { FeatureFacts } from '../../generators/feature.js';
import { catalogueOf, excluding, type Profile, reachable, withWords } from '../../generators/profiles.js';
import { Space } from '../../generators/space.js';
import { OPERANDS, PATTERNS, slotsIn } from '../execute/command-line.js';
import { isInProcess, type Tool, uses } from '../execute/tool.js';
import type { Abilities } from '../host/abilities.js';
import type { Box } from '../host/box.js';
import type { Omission, Suite } from '../kinds/kind.js';
import type { NotChecked } from '../report/schema.js';
import type { Bytes } from '../tree/bytes.js';
import type { CampaignOptions } from './options.js';

export interface Circumstances {
  readonly tool: Tool;
  readonly suite: Suite;
  readonly box: Pick<Box, 'confinement' | 'folder' | 'outFolder'>;
  readonly abilities: Abilities;
  readonly flags: readonly string[];
  readonly words: readonly Bytes[];
}

/** The dimensions that the tool's commands and checks call for. */
function dimensionsOf({ tool, suite, box, flags }: Circumstances, profile: Profile): Dimension[] {
  const command = String(Object.values(tool).find(({ run }) => typeof run === 'string')?.run ?? '');
  const operands = slotsIn(command, OPERANDS);
  const patterns = slotsIn(command, PATTERNS);
  return [
    faultDimension,
    conditionsDimension,
    ...(flags.length > 0 ? [flagsDimension(flags)] : []),
    ...(operands.length > 0 ? [operandsDimension(operands, box.outFolder !== box.folder)] : []),
    ...(patterns.length > 0 ? [patternsDimension(patterns)] : []),
    ...(suite.checks.some(({ history }) => history) ? [historyDimension] : []),
    uses(tool, 'twin') ? generatedTwins : twinDimension,
    treeDimension(catalogueOf(profile)),
  ];
}

/** What cannot be tested on this machine, or with a tool that runs in this way. */
function limitsOfTheMachine(circumstances: Circumstances, possible: readonly FeatureFacts[]): Omission[] {
  const { tool, box, abilities, words } = circumstances;
  const inProcess = isInProcess(tool);
  const isRoot = process.getuid?.() === 0;
  const omit = (why: string, isLost: (feature: FeatureFacts) => boolean | undefined): Omission => ({
    features: possible.filter(isLost).map(({ name }) => name),
    why,
  });
  const whyUnconfined = inProcess
    ? "a function in difftest's own process cannot be confined"
    : 'the tool is not confined (see difftest doctor)';
  const seesRoot = !inProcess && isRoot && box.confinement !== 'namespaces';
  const lacking = Object.entries(abilities).flatMap(([name, isAble]) => (isAble ? [] : [name]));
  return [
    omit(whyUnconfined, ({ escapes }) => escapes && box.confinement === 'none'),
    omit('root can read them', ({ requires }) => requires === 'permissions' && inProcess && isRoot),
    omit(
      "without namespaces the tool sees that it is root, and may count on root's powers, which it lacks",
      ({ requires }) => requires === 'ordinary-user' && seesRoot,
    ),
    omit("the workspace's filesystem has none", ({ requires }) => requires && lacking.includes(requires)),
    omit('none were found in it; see --words', ({ requires }) => requires === 'words' && words.length === 0),
  ];
}

/** The cases that this campaign can have, and what it has to go without. */
export function spaceOf(
  chosen: Profile,
  options: CampaignOptions,
  circumstances: Circumstances,
): { space: Space; profile: Profile; notChecked: NotChecked[] } {
  const worded = withWords(chosen, circumstances.words);
  const dimensions = dimensionsOf(circumstances, worded);
  const others = dimensions.slice(0, -1).flatMap(({ catalogue }) => catalogue);
  const possible = [...reachable(worded), ...others];
  const omissions = [...(circumstances.suite.without ?? []), ...limitsOfTheMachine(circumstances, possible)];
  const { without = [], ignore = [] } = options;
  const gone = new Set([...omissions.flatMap(({ features }) => features), ...without]);
  const profile = excluding(
    worded,
    catalogueOf(worded).filter(({ name }) => gone.has(name)),
  );
  const ofTrees =
    dimensions.at(-1)?.catalogue.filter(({ name }) => profile.excluded.some((feature) => feature.name === name)) ?? [];
  const isIgnored = ({ name, id = name, circumstance }: (typeof others)[number]): boolean =>
    circumstance === true && (ignore.includes(name) || ignore.includes(id));
  const notChecked = omissions.flatMap(({ features, why }) => {
    const ofTree = reachable(worded).filter(({ name }) => features.includes(name));
    const trees = ofTree.length > 0 ? [`trees with ${ofTree.map(({ name }) => name).join(', ')}`] : [];
    const rest = others
      .filter(({ name }) => features.includes(name))
      .map(({ words, conjunction }) => (conjunction === 'when' ? `runs where ${words}` : words));
    return [...trees, ...rest].map((what) => ({ what, why }));
  });
  return {
    space: new Space(dimensions, [
      ...ofTrees,
      ...others.filter((feature) => gone.has(feature.name) || isIgnored(feature)),
    ]),
    profile,
    notChecked,
  };
}
