import { conditionsDimension } from '../../generators/dimensions/conditions.js';
import { historyDimension } from '../../generators/dimensions/history.js';
import { OPERAND_FEATURES } from '../../generators/dimensions/operand-features.js';
import { patternsDimension } from '../../generators/dimensions/patterns.js';
import { generatedTwins } from '../../generators/dimensions/twin.js';
import type { Feature, FeatureFacts } from '../../generators/feature.js';
import { CATALOGUE, excluding, PROFILES, type Profile } from '../../generators/profiles.js';
import { UsageError } from '../host/errors.js';
import { named } from '../host/suggest.js';

export interface ProfileOptions {
  readonly profile?: string;
  readonly without?: readonly string[];
  readonly with?: readonly string[];
  /** Features of your own, added to the profile. */
  readonly features?: readonly Feature[];
}

/** The features of the other parts of a case, which `--without` takes too. */
export const OTHER_FEATURES: readonly FeatureFacts[] = [
  ...[conditionsDimension, historyDimension, generatedTwins, patternsDimension([])].flatMap(
    ({ catalogue }) => catalogue,
  ),
  ...OPERAND_FEATURES,
];

export const featuresNamed = (names: readonly string[], own: readonly Feature[] = []): Feature[] =>
  names.map((name) => named('feature', name, [...CATALOGUE, ...own], 'difftest features'));

export function profileOf({
  profile = 'default',
  without = [],
  with: always = [],
  features = [],
}: ProfileOptions): Profile {
  const base = named('profile', profile, PROFILES);
  const all = [...CATALOGUE, ...OTHER_FEATURES];
  const clash = features.find(({ name }) => CATALOGUE.some((feature) => feature.name === name));
  if (clash) throw new UsageError(`there is a feature called ${clash.name} already. Give yours another name.`);
  for (const name of without) named('feature', name, [...all, ...features], 'difftest features');
  const needed = CATALOGUE.find(({ name, indispensable }) => indispensable && without.includes(name));
  if (needed) throw new UsageError(`trees cannot go without ${needed.words}. Take "${needed.name}" out of --without.`);
  const wanted = featuresNamed(always, features);
  const unwanted = [...CATALOGUE, ...features].filter(({ name }) => without.includes(name));
  const chosen = excluding({ ...base, features: [...base.features, ...features], always: wanted }, unwanted);
  const barred = wanted.find((feature) => chosen.excluded.includes(feature));
  if (barred)
    throw new UsageError(
      `--with ${barred.name}: the profile or --without leaves that feature out. Choose one or the other.`,
    );
  return chosen;
}
