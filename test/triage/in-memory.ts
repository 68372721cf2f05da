import { runCampaign } from '../../src/campaign/campaign.js';
import { modelBox } from './model-disk.js';
import { runSpecimen } from './model-hasher.js';

/** The trees of these features take most of a campaign's time. Only the bugs that are about them get them. */
const BULKY = {
  'over-250-entries': ['none', 'fdleak', 'onebatch'],
  'over-1000-entries': ['none', 'onebatch'],
  'over-512-kib': ['none', 'chunktail'],
  'over-16-mib': ['none', 'chunktail'],
};

const needlessFor = (bugs) =>
  Object.keys(BULKY).filter((feature) => !bugs.split(',').some((bug) => BULKY[feature].includes(bug)));

/** A whole campaign on the specimen with these bugs, with no process and no disk. The clock is left out, as it takes a real second. */
export const campaignOn = (bugs, options = {}) =>
  runCampaign(
    {
      kind: 'hasher',
      tool: `/specimen ${bugs} {tree}`,
      oracle: 'reference',
      ignore: ['clock'],
      without: needlessFor(bugs),
      trees: 138,
      seed: 1,
      jobs: 1,
      ...options,
    },
    { openBox: async () => modelBox(runSpecimen) },
  );
