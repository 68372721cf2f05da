/** The largest directory that `--from` takes. Its bytes are held in memory. */
export const MOST_ENTRIES = 100_000;
export const MOST_BYTES = 256 * 2 ** 20;

/** The most that a stored tree may describe. Runs and holes cost no memory, but a tool has to read them. */
export const MOST_DESCRIBED_BYTES = 16 * 2 ** 30;
