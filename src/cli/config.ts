import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { CampaignOptions } from '../campaign/options.js';
import { UsageError } from '../host/errors.js';
import { readTypedJson, validate } from '../host/json-file.js';
import { packagePath } from '../host/package.js';
import {
  type KindName,
  OWN_SETTINGS,
  optionsIn,
  SETTINGS,
  type Setting,
  type SettingName,
  settingsOfKind,
} from './campaign-options.js';
import { allOf, flagsOf, type Given, namesOf } from './values.js';

export const CONFIG_FILE = 'difftest.config.json';

export interface NamedTarget {
  readonly name: string;
  readonly options: CampaignOptions & { kind: KindName };
}

const KIND_NAMES = Object.keys(OWN_SETTINGS) as KindName[];
const word = z.union([z.string(), z.number()]);
const wordOrList = z.union([word, z.array(word)], 'must be a string, a number or a list of them');

const settingSchemas = Object.fromEntries(
  Object.entries<Setting>(SETTINGS).map(([name, { parse, describe }]) => {
    const isList = parse === allOf || parse === namesOf || parse === flagsOf;
    const schema = !parse
      ? z.boolean('must be true or false, without quotes')
      : isList
        ? wordOrList
        : z.union(word.options, 'must be a string or a number');
    return [name, schema.optional().describe(describe)];
  }),
);

export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    targets: z.record(
      z.string(),
      z.strictObject({ kind: z.enum(KIND_NAMES, `must be one of ${KIND_NAMES.join(', ')}`), ...settingSchemas }),
      'must be an object with one key for each target',
    ),
  })
  .meta({ title: 'difftest config' });

function targetOf(
  path: string,
  name: string,
  { kind, ...given }: { kind: KindName } & Record<string, unknown>,
): NamedTarget {
  const folder = dirname(path);
  const place = (one: string): string => (isAbsolute(one) ? one : join(folder, one));
  const values = Object.entries(given).map(([key, value]) => {
    const where = `${path}: targets.${name}.${key}`;
    const { parse, isPath }: Setting = SETTINGS[key as SettingName];
    if (!settingsOfKind(kind).includes(key as SettingName))
      throw new UsageError(`${where}: a ${kind} has no such setting. Remove it.`);
    try {
      const parsed = parse ? parse(value as Given) : value;
      return [key, !isPath ? parsed : Array.isArray(parsed) ? parsed.map(place) : place(String(parsed))];
    } catch (error) {
      throw new UsageError(`${where}: ${(error as Error).message.replace(/^--\S+ /, '')}`);
    }
  });
  return { name, options: { ...optionsIn(Object.fromEntries(values)), kind, name, cwd: folder } };
}

/** The targets of a config file. Its paths and commands are relative to its own folder. */
export function readConfig(path = CONFIG_FILE): NamedTarget[] {
  if (!existsSync(path))
    throw new UsageError(
      `there is no ${path}. Write one (see docs/ci.md), or name another with --config. Ready ones are in ${packagePath('recipes')}.`,
    );
  const { targets } = validate(configSchema, readTypedJson(path), path, ['targets', 'kind', ...Object.keys(SETTINGS)]);
  if (Object.keys(targets).length === 0) throw new UsageError(`${path}: targets: there are none. Add one.`);
  return Object.entries(targets).map(([name, target]) => targetOf(path, name, target));
}
