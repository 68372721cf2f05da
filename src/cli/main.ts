#!/usr/bin/env node
// Loading the parser takes longer than hashing a small folder, so the two calls that scripts make most go around it.
import { complain, handleSignals } from './process.js';

const [first, second, ...others] = process.argv.slice(2);

handleSignals();
try {
  if (first === '--version' && second === undefined)
    process.stdout.write(`${(await import('../host/package.js')).version}\n`);
  else if (first === 'hash' && second !== undefined && !second.startsWith('-') && others.length === 0)
    await (await import('./hash.js')).printDigest(second);
  else await (await import('./parser.js')).parseAndRun();
} catch (error) {
  await complain(error);
}
