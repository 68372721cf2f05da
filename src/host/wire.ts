import type { Bytes } from '../tree/bytes.js';

/** One part of a request. A number is sent as its digits. */
export type Field = Bytes | number;

/** The format of native/runner/wire.hpp. */
export function encodeMessage(fields: readonly Field[]): Bytes {
  let message = `${fields.length}:`;
  for (const field of fields) message += `${String(field).length}:${field}`;
  return message;
}

/** A list within a request: its length, and then its items. */
export const counted = (items: readonly Field[]): Field[] => [items.length, ...items];

/** Returns a function that takes a stream piece by piece and calls `deliver` with each whole message. */
export function messageReader(deliver: (fields: Bytes[]) => void): (piece: Bytes) => void {
  let unread = '';
  /** How long `unread` must be to hold the next field. Looking at it any sooner would copy it for each piece. */
  let needed = 0;
  let count: number | undefined;
  let fields: Bytes[] = [];
  return (piece) => {
    unread += piece;
    if (unread.length < needed) return;
    needed = 0;
    let at = 0;
    for (let colon = unread.indexOf(':'); colon >= 0; colon = unread.indexOf(':', at)) {
      const length = Number(unread.slice(at, colon));
      const start = colon + 1;
      if (count === undefined) {
        count = length;
        at = start;
      } else if (start + length > unread.length) {
        needed = start + length - at;
        break;
      } else {
        at = start + length;
        fields.push(unread.slice(start, at));
      }
      if (fields.length < count) continue;
      deliver(fields);
      count = undefined;
      fields = [];
    }
    unread = unread.slice(at);
  };
}

/** Takes a reply's fields one after another. */
export class Reply {
  private next = 0;

  constructor(readonly fields: readonly Bytes[]) {}

  bytes(): Bytes {
    return this.fields[this.next++] ?? '';
  }

  number(): number {
    return Number(this.bytes());
  }

  flag(): boolean {
    return this.bytes() === '1';
  }

  /** A count, and then that many items. */
  list<T>(readItem: () => T): T[] {
    return Array.from({ length: this.number() }, readItem);
  }
}
