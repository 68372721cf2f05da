import { runCampaign } from '../../src/campaign/campaign.js';
import { modelBox } from './model-disk.js';
import { runSpecimen } from './model-hasher.js';

/** A whole campaign on the specimen with these bugs, with no process and no disk. The clock is left out, as it takes a real second. */
export const campaignOn = (bugs, options = {}) =>
  runCampaign(
    {
      kind: 'hasher',
      tool: `/specimen ${bugs} {tree}`,
      oracle: 'reference',
      ignore: ['clock'],
      trees: 138,
      seed: 1,
      jobs: 1,
      ...options,
    },
    { openBox: async () => modelBox(runSpecimen) },
  );
