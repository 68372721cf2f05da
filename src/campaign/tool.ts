import { realpathSync } from 'node:fs';
import { anchored, OPERANDS, PATTERNS, runsInTree, slotsIn } from '../execute/command-line.js';
import type { Command, PathName, Tool, ToolFunction } from '../execute/tool.js';
import { UsageError } from '../host/errors.js';
import { redact } from '../host/secrets.js';
import { bracedWordsIn, placeholdersIn } from '../host/shell.js';
import { suggestion } from '../host/suggest.js';
import type { Kind, Resolved } from '../kinds/kind.js';
import { KINDS } from '../kinds/kinds.js';
import type { CampaignOptions } from './options.js';

export interface ResolvedTool extends Resolved {
  readonly tool: Tool;
  /** What is being tested, for people to read. */
  readonly subject: string;
}

/** Inside single quotes, braces are mostly awk's or jq's. These words are taken for placeholders even there. */
const LOOKS_LIKE_A_PATH =
  /^(tree|out|archive|twin|globs?|paths?|dir|directory|folder|root|src|source|in|input|dest|dst|destination|output|target|file|entry|repo)$/;

const braced = (names: readonly string[]): string => new Intl.ListFormat('en').format(names.map((name) => `{${name}}`));

/** Whoever writes a placeholder of another kind may have chosen the wrong one. */
function otherKindsFor(placeholder: string): string {
  const takes = ({ commands, optional = [] }: Kind): string[] => [...Object.values(commands).flat(), ...optional];
  const names = KINDS.filter((kind) => takes(kind).includes(placeholder)).map(({ name }) => name);
  return names.length > 0 ? ` {${placeholder}} is for ${new Intl.ListFormat('en').format(names)}.` : '';
}

function checkPlaceholders(kind: Kind, name: string, command: string, takes: readonly PathName[]): void {
  const allowed = [
    ...takes,
    ...(kind.optional ?? []),
    'flags',
    'state',
    ...(takes.includes('state') ? ['number'] : []),
  ];
  const used = placeholdersIn(command);
  if (!command.trim()) throw new UsageError(`--${name} is empty. Give a shell command that takes ${braced(takes)}.`);
  const wrong = bracedWordsIn(command).find(
    ({ name: word, quote, isAlone }) =>
      !allowed.includes(word) &&
      (quote === '' ||
        (quote === '"' && isAlone) ||
        LOOKS_LIKE_A_PATH.test(word) ||
        (used.length === 1 && suggestion(word, ['tree', 'archive']))),
  );
  const may = kind.optional ? `, and may have ${braced([...kind.optional, 'flags'])}` : '';
  if (wrong)
    throw new UsageError(
      `--${name} has {${wrong.name}}, which means nothing for a ${kind.name}. It takes ${braced(takes)}${may}.${otherKindsFor(wrong.name)}`,
    );
  const missing = takes.find((path) => !used.includes(path) && path !== 'state' && path !== 'number');
  if (missing && !kind.optional && used.some((path) => takes.some((one) => one === path)))
    throw new UsageError(
      `--${name} lacks {${missing}}. Write ${braced(takes)}, or none of them to have them appended.`,
    );
}

/** All the commands are given one and the same command line, so each must have a place for every part of it. */
function checkOperands(tool: Tool): void {
  const slots = Object.entries(tool).flatMap(([name, { run }]) =>
    name === 'init'
      ? []
      : [
          {
            name,
            slots:
              typeof run === 'string'
                ? slotsIn(run, [...OPERANDS, ...PATTERNS])
                    .sort()
                    .join()
                : '',
          },
        ],
  );
  const [first, ...others] = slots;
  const other = others.find((one) => one.slots !== first?.slots);
  if (other)
    throw new UsageError(
      `--${first?.name} and --${other.name} must have the same operands and patterns. Write the same {path}, {paths}, {glob} and {globs} in both.`,
    );
}

const describe = (run: string | ToolFunction | undefined): string =>
  typeof run === 'string' ? redact(run) : `the function ${run?.name || '(anonymous)'}`;

/** Turns what the user typed into commands that can be run, compiling where that is asked for. */
export async function resolveTool(kind: Kind, options: CampaignOptions): Promise<ResolvedTool> {
  const cwd = realpathSync(options.cwd ?? '.');
  const { tool: typedTool, pack, unpack, save, restore, oracle, init } = options;
  const given: Record<string, string | ToolFunction | undefined> = {
    tool: typedTool,
    pack,
    unpack,
    save,
    restore,
    oracle,
    init,
    ...options.commands,
  };
  if (!kind.resolve && (options.source !== undefined || options.sanitize))
    throw new UsageError(`a ${kind.name} cannot be built from --source. Give its command.`);
  const resolved = (await kind.resolve?.(options, cwd)) ?? {};
  const wanted: Kind['commands'] = {
    ...kind.commands,
    ...resolved.commands,
    ...(init !== undefined && { init: ['state'] }),
  };
  const tool: Record<string, Command> = { ...resolved.tool };
  for (const [name, takes] of Object.entries(wanted).filter(([one]) => !tool[one])) {
    const run = given[name];
    if (run === undefined)
      throw new UsageError(`a ${kind.name} needs --${name} CMD. See difftest ${kind.name} --help for an example.`);
    if (typeof run === 'string') checkPlaceholders(kind, name, run, takes);
    tool[name] = { run: typeof run === 'string' && runsInTree(run) ? anchored(run, cwd) : run, takes, cwd };
  }
  checkOperands(tool);
  const names = Object.keys(kind.commands);
  const subject =
    resolved.subject ??
    names.map((name) => `${names.length > 1 ? `${name}: ` : ''}${describe(given[name])}`).join('; ');
  return { ...resolved, tool, subject };
}
