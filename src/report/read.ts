import { z } from 'zod';
import { readStored, validate } from '../host/json-file.js';
import { migrateCase, migrateReport } from './migrate.js';
import { type SavedCase, savedCaseSchema } from './saved-case.js';
import { type Report, reportSchema } from './schema.js';

const stored = z.looseObject({ schema: z.int() });

/** Reads a saved case of any released format. */
export function readCase(path: string): SavedCase {
  const what = 'a saved case';
  const where = `${path} is not ${what}`;
  return validate(savedCaseSchema, migrateCase(readStored(stored, path, what, 2), where), where);
}

/** Reads a report of any released format. */
export function readReport(path: string): Report {
  const what = 'a report';
  const where = `${path} is not ${what}`;
  return validate(reportSchema, migrateReport(readStored(stored, path, what), where), where);
}
