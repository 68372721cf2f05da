import { bytesAt, type Content, sameContent, sharedLength, sizeOf } from '../tree/content.js';
import { grouped } from '../tree/numbers.js';
import { nameOf } from '../tree/paths.js';
import { quoteBytes, showName } from '../tree/show.js';
import {
  cached,
  type Entry,
  groupBy,
  isDirectory,
  isFile,
  isSpecial,
  isSymlink,
  payloadOf,
  plainMode,
  type Tree,
} from '../tree/tree.js';

const CONTENT_SHOWN = 40;

const byInode = cached((tree: Tree) => groupBy(tree.filter(isFile), (entry) => entry.inode));

function showTime(seconds: number): string {
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? `${seconds} s` : date.toISOString().replace('.000', '');
}

/** All that is unusual about an entry besides its name, content and target. */
export function attributesOf(tree: Tree, entry: Entry): string[] {
  const attributes: string[] = isSpecial(entry) ? [entry.type] : [];
  if (!isSymlink(entry) && entry.mode !== plainMode(entry))
    attributes.push(`mode ${entry.mode.toString(8).padStart(3, '0')}`);
  if (entry.mtime !== undefined) attributes.push(`mtime ${showTime(entry.mtime)}`);
  if (entry.nanos) attributes.push(`mtime's fraction .${String(entry.nanos).padStart(9, '0')}`);
  if (!isFile(entry)) return attributes;
  const first = byInode(tree).get(entry.inode)?.[0];
  if (first && first !== entry) attributes.push(`hard link to ${showName(first.path)}`);
  if (entry.acl) attributes.push('ACL');
  if (entry.shared) attributes.push('hard link to a file outside');
  if (entry.sparse) attributes.push('sparse');
  if (entry.xattr !== undefined) attributes.push(`xattr ${quoteBytes(entry.xattr, CONTENT_SHOWN)}`);
  return attributes;
}

const showPayload = (entry: Entry): string =>
  isFile(entry) ? ` ${quoteBytes(entry.data, CONTENT_SHOWN)}` : isSymlink(entry) ? ` -> ${showName(entry.target)}` : '';

const showOwnName = (entry: Entry): string => showName(nameOf(entry.path)) + (isDirectory(entry) ? '/' : '');

/** Names the first differing byte. */
function pinpoint(what: string, own: Content, other: Content): string {
  const at = sharedLength(own, other);
  if (at === sizeOf(own)) return `${what} ends at offset ${grouped(at)}`;
  return `${what} has 0x${bytesAt(own, at, 1).charCodeAt(0).toString(16).padStart(2, '0')} at offset ${grouped(at)}`;
}

const lookAlike = (a: string, b: string): boolean => a.normalize() === b.normalize();

/**
 * An entry in three parts that join into its row: name, content or target, and attributes. Where it
 * would look just like its partner (the difference lies past the cut, or in normal form), the
 * attributes say where the bytes part.
 */
export function describeEntry(tree: Tree, entry: Entry, partner?: Entry): string[] {
  const [name, payload, attributes] = [showOwnName(entry), showPayload(entry), attributesOf(tree, entry)];
  if (partner) {
    if (nameOf(entry.path) !== nameOf(partner.path) && lookAlike(name, showOwnName(partner)))
      attributes.push(pinpoint('name', nameOf(entry.path), nameOf(partner.path)));
    if (!sameContent(payloadOf(entry), payloadOf(partner)) && lookAlike(payload, showPayload(partner)))
      attributes.push(pinpoint(isFile(entry) ? 'content' : 'target', payloadOf(entry), payloadOf(partner)));
  }
  return [name, payload, attributes.length > 0 ? ` (${attributes.join(', ')})` : ''];
}
