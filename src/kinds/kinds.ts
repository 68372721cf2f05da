import { archiver } from './archiver.js';
import { backup } from './backup.js';
import { compare } from './compare.js';
import { copier } from './copier.js';
import { dupes } from './dupes.js';
import { hasher } from './hasher.js';
import type { Kind } from './kind.js';
import { lister } from './lister.js';
import { mover } from './mover.js';
import { syncer } from './syncer.js';

export const KINDS: readonly Kind[] = [hasher, copier, archiver, syncer, backup, mover, lister, dupes, compare];
