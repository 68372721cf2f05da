import { join } from 'node:path';
import { project } from '../support/scratch.js';

/** The first draft has several bugs and fails on every tree; the second fails on some. */
export const campaignOn = (draft, trees = 160) => [
  'hasher',
  '--source',
  join(project, `native/drafts/${draft}.cpp`),
  '--trees',
  String(trees),
  '--seed',
  '7',
  '--without',
  'over-16-mib,over-1000-entries',
];

/** What must not depend on how the trees were divided. */
export const outcomeOf = ({ status, trees, findings }) => ({
  status,
  trees,
  ids: findings.map(({ id }) => id).sort(),
});
