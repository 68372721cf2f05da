import { constants } from 'node:os';
import { toText } from '../tree/bytes.js';
import type { Call, Injection, Trace } from './calls.js';
import { parseScan } from './scan.js';
import { stepRequest } from './step-request.js';
import { counted, type Field, type Reply } from './wire.js';

function errorNumber(name: string): number {
  const known = Object.entries(constants.errno).find(([candidate]) => candidate === name);
  if (!known) throw new TypeError(`${name} is not the name of an error, such as EIO`);
  return known[1];
}

function effectFields(injection: Injection): Field[] {
  if (injection.effect === 'error') return [errorNumber(injection.errno)];
  if (injection.effect === 'peek') return [injection.at];
  if (injection.effect === 'change') return injection.steps.flatMap((step) => counted(stepRequest(step)));
  return [];
}

/** An injection as native/runner/trace/injection.hpp reads it. */
export const injectionFields = (injection: Injection): Field[] => [
  injection.effect,
  injection.call,
  injection.path,
  injection.below ? 1 : 0,
  injection.occurrence,
  injection.lasting ? 1 : 0,
  ...effectFields(injection),
];

function readCall(reply: Reply): Call {
  const call = reply.bytes() as Call['call'];
  const syscall = reply.bytes();
  const path = reply.bytes();
  const from = reply.bytes();
  const spelled = reply.bytes();
  const type = reply.bytes() as Call['type'];
  const writes = reply.flag();
  return { call, syscall, path, ...(from && { from }), ...(spelled && { spelled }), type, writes };
}

/** Reads a trace as native/runner/trace/record.hpp sends it. */
export function readTrace(reply: Reply, injection: Injection | undefined): Trace {
  const fired = reply.number();
  const calls = reply.list(() => readCall(reply));
  const loaded = reply.list(() => ({ path: toText(reply.bytes()), executed: reply.flag() }));
  if (fired < 0) return { calls, loaded };
  return injection?.effect === 'peek' ? { calls, loaded, fired, peeked: parseScan(reply) } : { calls, loaded, fired };
}
