import type { Case } from '../../src/case/case.js';
import { below, byId, newestFirst } from '../../src/tree/edit.js';
import { cached, isDirectory, type Tree } from '../../src/tree/tree.js';
import { EDITS, type Edit } from '../edits.js';
import { shuffled } from '../seeds.js';
import { TRAIT_EDITS } from '../trait-edits.js';
import type { CaseFeature, Dimension } from './dimension.js';

const APPLY = new Map<string, Edit['apply']>([
  ...EDITS.map(({ name, apply }) => [name, apply] as const),
  ...Object.entries(TRAIT_EDITS),
]);

const applied = cached(({ tree, edit }: Case): Tree | false => {
  const entry = byId(tree, edit?.entry);
  return (edit && entry && APPLY.get(edit.name)?.(tree, entry, edit.offset)) ?? false;
});

/** The case's tree after its edit. Nothing if it has no edit, or the edit does not apply. */
export const twinOf = (subject: Case): Tree | undefined => (subject.edit && applied(subject)) || undefined;

/** The second tree of a case, which differs from the first at one entry. A check asks for it by putting an edit in its cases. */
export const twinDimension: Dimension = {
  catalogue: [],
  measures: [({ tree, edit }) => Number(byId(tree, edit?.entry)?.type === 'directory')],
  passes: [
    // A directory that is edited could not be shrunk away, so the edit moves down if the failure does.
    (shrinker) => {
      const { best } = shrinker;
      const entry = byId(best.tree, best.edit?.entry);
      const inner = entry ? below(best.tree, entry).filter((other) => !isDirectory(other)) : [];
      return shrinker.first(
        inner.slice(0, 3).map(({ id }) => best.edit && { ...best, edit: { ...best.edit, entry: id } }),
      );
    },
  ],
  fits: (subject) => !subject.edit || twinOf(subject) !== undefined,
  pinned: ({ edit }) => (edit ? [edit.entry] : []),
  laterTrees: (subject) => [twinOf(subject)].filter((twin) => twin !== undefined),
  avoid: () => undefined,
};

const DIFFERENCES: Readonly<Record<string, string>> = {
  entry: 'lacks an entry',
  name: 'has another name in it',
  place: 'has an entry in another place',
  content: 'has another content in it',
  target: 'has another link target in it',
  swap: 'has two contents swapped',
  type: 'has an entry of another type',
  boundary: 'has bytes moved between names and contents',
  metadata: 'differs in a mode, an attribute, an empty directory or a FIFO',
};

const differenceOf = (name: string): string => EDITS.find((edit) => edit.name === name)?.clause ?? 'metadata';

const twinFeatures = Object.entries(DIFFERENCES).map(
  ([difference, words]): CaseFeature => ({
    name: `twin-${difference}`,
    words: `a twin that ${words}`,
    find: ({ edit }) => (edit && differenceOf(edit.name) === difference ? [edit.entry] : undefined),
    remove: (subject) => ({ ...subject, edit: undefined }),
  }),
);

/** For a command that takes `{twin}`: most cases get an edit, and in the rest the twin is an equal tree. */
export const generatedTwins: Dimension = {
  ...twinDimension,
  catalogue: twinFeatures,
  poolSize: 1,
  measures: [({ edit }) => Number(edit !== undefined), ...twinDimension.measures],
  passes: [(shrinker) => shrinker.first([{ ...shrinker.best, edit: undefined }]), ...twinDimension.passes],
  make(draft) {
    const tree = draft.finish();
    const newest = newestFirst(tree).slice(0, 12);
    const names = draft.int(0, 9) === 0 ? [] : shuffled([...APPLY.keys()], draft.int(0, 2 ** 30));
    const entry = draft.pick(newest);
    const name = entry && names.find((one) => APPLY.get(one)?.(tree, entry));
    return name ? { edit: { name, entry: entry.id } } : {};
  },
  avoid: (subject) => ({ ...subject, edit: undefined }),
};
