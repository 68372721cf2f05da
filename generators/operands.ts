import { constantFrom, oneof, record } from 'fast-check';
import { ROOT } from '../src/case/case.js';
import { ENDINGS, type Operand, STARTS } from '../src/case/operands.js';
import { newestFirst } from '../src/tree/edit.js';
import { nameOf, parentOf } from '../src/tree/paths.js';
import { BASE_TIME, type Entry, type File, isDirectory, isFile, isSymlink } from '../src/tree/tree.js';
import type { Draft } from './draft.js';

/** An operand, and the entry that it names if there is one. */
type Named = Omit<Operand, 'slot'> & { readonly named?: Entry };

const naming = (entry: Entry): Named => ({ entry: entry.id, named: entry });

const rarely = <T>(values: readonly T[], weight: number) =>
  oneof(
    { depthSize: 0 },
    { weight, arbitrary: constantFrom(undefined) },
    { weight: 1, arbitrary: constantFrom(...values) },
  );

const spellings = record({ start: rarely(STARTS, 10), ending: rarely([...ENDINGS, '/', '/'] as const, 7) });
const counts = constantFrom(1, 1, 1, 1, 2, 2, 2, 3);
const missingNames = constantFrom('n', 'n', 'n', 'n', 'n', 'n', 'n', 'n/m', 'n/m', 'n m', 'n\xff');

/** Blind operands make a command fail three times in four. These are made to measure, with the entries that they name. */
class Operands {
  private readonly featured: readonly Entry[];

  constructor(
    private readonly draft: Draft,
    private readonly hasOtherDevice: boolean,
  ) {
    // The newest entries are those of the leading feature.
    this.featured = newestFirst(draft.finish())
      .filter(({ path }) => path.length < 1000)
      .slice(0, 6);
  }

  private file(parent = '', name?: string): File {
    const { draft } = this;
    const mode = draft.pick([0o644, 0o644, 0o644, 0o644, 0o644, 0o444, 0o600, 0o755]);
    const mtime = draft.pick([undefined, undefined, undefined, BASE_TIME - 10 ** 8, BASE_TIME + 10 ** 8]);
    return draft.file(parent, name, { mode, mtime, ...(draft.int(0, 9) === 0 && { data: '' }) });
  }

  private directory(parent = '', name?: string): Entry {
    const { draft } = this;
    const made = draft.directory(parent, name, { mode: draft.pick([0o755, 0o755, 0o755, 0o755, 0o700, 0o700, 0o555]) });
    const files = Array.from({ length: draft.int(0, 2) }, () => this.file(made.path));
    const [first] = files;
    const extra = draft.int(0, 7);
    if (first && extra < 2) this.hardLinkTo(first, made.path);
    if (first && extra === 2) draft.linkTo(first.path, made.path);
    return made;
  }

  private hardLinkTo({ id: _, path: __, ...shared }: File, parent: string): Entry {
    return this.draft.file(parent, undefined, shared);
  }

  private link(parent = '', name?: string): Entry {
    const { draft } = this;
    const sort = draft.pick(['file', 'file', 'directory', 'directory', 'dangling', 'dangling', 'loop']);
    if (sort === 'file' || sort === 'directory') return draft.linkTo(this[sort]().path, parent, name);
    const own = name ?? `${draft.plainName(parent)}l`;
    return draft.link(sort === 'loop' ? own : 'missing', parent, own);
  }

  private fresh(parent = '', name?: string): Entry {
    return this[this.draft.pick(['file', 'file', 'file', 'directory', 'directory', 'link', 'link'] as const)](
      parent,
      name,
    );
  }

  private missing(): Named {
    const { draft } = this;
    return { entry: draft.int(0, 3) > 0 ? ROOT : this.directory().id, tail: draft.draw(missingNames) };
  }

  /** Another way to the same file, or something close to it. */
  private relativeOf(other: Named): Named {
    const { draft } = this;
    const { named } = other;
    if (!named) return other.entry === ROOT && !other.tail ? this.missing() : other;
    const sort = draft.pick([
      'same',
      'same',
      'link',
      'link',
      'inner',
      'inner',
      'namesake',
      'namesake',
      'parent',
      'through',
      'backup',
    ]);
    const name = nameOf(named.path);
    if (sort === 'link' && isFile(named) && draft.int(0, 1)) return naming(this.hardLinkTo(named, ''));
    if (sort === 'link' || sort === 'inner') {
      const pointee = isSymlink(named) && draft.finish().find(({ path }) => path === named.target);
      if (pointee) return naming(pointee);
    }
    if (sort === 'inner' && isDirectory(named))
      return draft.int(0, 1) ? { entry: named.id, tail: 'n' } : naming(this.fresh(named.path));
    if (sort === 'link' || sort === 'inner') return naming(draft.linkTo(named.path, ''));
    if (sort === 'namesake') return naming(this.fresh(draft.directory('').path, name));
    if (sort === 'backup' && name.length < 200) return naming(this.file(parentOf(named.path), `${name}~`));
    if (sort === 'through') return { ...naming(named), via: draft.linkTo(parentOf(named.path), '').id };
    if (sort === 'parent')
      return { entry: draft.finish().find(({ path }) => path === parentOf(named.path))?.id ?? ROOT };
    return other;
  }

  source(earlier: readonly Named[]): Named {
    const { draft } = this;
    const chance = draft.int(0, 99);
    if (earlier.length > 0 && chance < 45) return this.relativeOf(draft.pick(earlier));
    if (chance % 8 === 0) return this.missing();
    if (chance % 25 === 1) return { entry: ROOT };
    if (chance % 5 === 2 && this.featured.length > 0) return naming(draft.pick(this.featured));
    return naming(this.fresh(chance % 7 === 3 ? this.directory().path : ''));
  }

  /** A directory, in which the name of a source is often taken. */
  private directoryFor(sources: readonly Named[]): Named {
    const { draft } = this;
    const made = draft.directory('');
    const taken = draft.pick(sources).named;
    if (taken && draft.int(0, 2) === 0) this.fresh(made.path, nameOf(taken.path));
    return naming(draft.int(0, 7) === 0 ? draft.linkTo(made.path, '') : made);
  }

  destination(sources: readonly Named[]): Named {
    const { draft } = this;
    const chance = draft.int(0, 99);
    if (chance < (sources.length > 1 ? 80 : 15)) return this.directoryFor(sources);
    if (chance % 4 === 0) return this.relativeOf(draft.pick(sources));
    if (chance % 16 === 1 && this.hasOtherDevice) return { entry: ROOT, tail: 'n', otherDevice: true };
    return chance % 4 === 1 ? this.missing() : naming(this.fresh());
  }
}

/** Operands for these placeholders. Where there are several, the last is taken for a destination. */
export function drawOperands(draft: Draft, slots: readonly string[], hasOtherDevice: boolean): Operand[] {
  const operands = new Operands(draft, hasOtherDevice);
  const drawn: (Named & { slot: string })[] = [];
  for (const slot of slots) {
    const isDestination = drawn.length > 0 && slot === slots.at(-1);
    for (let count = slot.startsWith('paths') ? draft.draw(counts) : 1; count > 0; count--)
      drawn.push({ ...(isDestination ? operands.destination(drawn) : operands.source(drawn)), slot });
  }
  return drawn.map(({ named: _, ...operand }) =>
    operand.otherDevice ? operand : { ...operand, ...draft.draw(spellings) },
  );
}
