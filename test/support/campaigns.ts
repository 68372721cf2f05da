/**
 * Options for the cheapest campaign that meets some features: one tree that has them all, and no faults.
 * It is for tests of what happens to a finding, not of whether one is found.
 */
export const oneTreeWith = (...features) => [
  ...features.flatMap((feature) => ['--with', feature]),
  ...['--trees', 1, '--seed', 1, '--faults', 'none'],
];

/** A lister that is right, and one that leaves out the names that start with a dot. */
export const LISTER = 'find {tree} -mindepth 1 -print0';
export const DOTLESS_LISTER = "find {tree} -mindepth 1 ! -name '.*' -print0";
