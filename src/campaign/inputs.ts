import type { CampaignOptions } from './options.js';

/** Every path that a campaign may read, so that no export is written over one. A word of a command may name a file. */
export function inputsOf(options: Partial<CampaignOptions>): string[] {
  const { tool, pack, unpack, save, restore, init, oracle, baseline, corpus, from, source, words, cwd = '.' } = options;
  const commands = [tool, pack, unpack, save, restore, init, oracle].filter((command) => typeof command === 'string');
  const named = commands.flatMap((command) => command.match(/[^\s'"=<>|;&()]+\.(json|md|html|xml)\b/gi) ?? []);
  const inCwd = (path: string): string => (path.startsWith('/') ? path : `${cwd}/${path}`);
  return [baseline, corpus, from, words, source && inCwd(source), ...named.map(inCwd)].filter(
    (path) => path !== undefined,
  );
}
