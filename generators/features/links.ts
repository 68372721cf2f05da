import type { Bytes } from '../../src/tree/bytes.js';
import { toFiles } from '../../src/tree/edit.js';
import { CASE_FOLDER } from '../../src/tree/outside.js';
import { depthOf, isBelow, nameOf, parentOf, relativePath } from '../../src/tree/paths.js';
import { pointee, resolve } from '../../src/tree/resolve.js';
import { isDirectory, isSpecial, type Symlink, type Tree } from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import { family } from '../families.js';
import type { Feature } from '../feature.js';
import { linkFeature, linksOf, pointing } from './link-feature.js';

/** The tidy relative way to where a link ends, if that is in the tree. */
function direct(link: Symlink, tree: Tree): Bytes | undefined {
  const end = resolve(tree, link).outside ? undefined : pointee(tree, link);
  return end && relativePath(parentOf(link.path), end.path);
}

const leadsToDirectory = (link: Symlink, tree: Tree): boolean => pointee(tree, link)?.type === 'directory';

const toFile = (draft: Draft, parent: Bytes): Bytes => nameOf(draft.file(parent).path);

const FOLLOWED = 'The link is followed. Use lstat and readlink.';
/** The ways in which following a link shows. A changed mode, say, is not one of them. */
const WHEN_FOLLOWED = ['type', 'entry', 'missing', 'extra', 'oracle', 'refusal', 'crash', 'hang', 'quota', 'flood'];
const UNRESOLVABLE = family('unresolvable');
const LINK_TO_OTHER = family('link-to-other');
const LEAVING = family('leaving');
const UNTIDY = /\/\/|.\/$|^\.\/|\/\.(\/|$)|(^|\/)(?!\.\.\/)[^/]+\/\.\.(\/|$)/s;

export const links: readonly Feature[] = [
  {
    name: 'symlink',
    words: 'a symlink',
    likely: 'The link is followed or skipped. Use lstat, and take its target as text from readlink.',
    likelyIn: WHEN_FOLLOWED,
    part: pointing(toFile),
    edits: ['link-to-copy', 'link-to-text', 'retarget-equal', 'shift-name'],
    add(draft) {
      const { path, data } = draft.file();
      draft.linkTo(path);
      if (draft.leads) draft.file(parentOf(path), undefined, { data });
    },
    bearers: linksOf,
    remove: toFiles,
  },
  linkFeature({
    name: 'dangling-link',
    words: 'a dangling symlink',
    blunt: true,
    part: pointing(() => 'missing'),
    families: [UNRESOLVABLE],
    likely: FOLLOWED,
    likelyIn: WHEN_FOLLOWED,
    add: (draft) => void draft.variants(['missing', 'no/such']).map((target) => draft.link(target)),
    test: (link, tree) => resolve(tree, link).end === 'dangling',
  }),
  linkFeature({
    name: 'directory-link',
    words: 'a symlink to a directory',
    families: [LINK_TO_OTHER],
    likely: FOLLOWED,
    likelyIn: WHEN_FOLLOWED,
    part: pointing((draft, parent) => nameOf(draft.folder(parent).path)),
    add: (draft) => void draft.linkTo(draft.folder().path),
    test: leadsToDirectory,
  }),
  linkFeature({
    name: 'link-cycle',
    words: 'a symlink to a directory above it',
    within: ['directory-link', 'upward-link'],
    needsDisk: true,
    part: pointing(() => '.'),
    likely: FOLLOWED,
    likelyIn: WHEN_FOLLOWED,
    add: (draft) => void draft.link(draft.inTurn(['.', '..']), draft.folder().path),
    test(link, tree) {
      const end = resolve(tree, link).outside ? undefined : pointee(tree, link);
      return end !== undefined && isDirectory(end) && (end.path === '' || isBelow(link.path, end.path));
    },
  }),
  linkFeature({
    name: 'link-chain',
    words: 'a symlink that leads through another',
    likely: 'A link is resolved where it should be read once.',
    add(draft) {
      let { path } = draft.file();
      for (let count = draft.inTurn([2, 3, 9]); count > 0; count--) ({ path } = draft.linkTo(path));
      // Both orders of names, since a tool may meet the inner link first or last.
      const place = draft.room(draft.place(), ['k', 'l', 'm', 'n', 'o']);
      if (draft.leads) for (const [name, target] of ['lk', 'ml', 'no', 'ok']) draft.link(target ?? '', place, name);
      if (draft.leads) draft.file(place, 'k');
    },
    test: (link, tree) => resolve(tree, link).hops > 0,
    cure: direct,
  }),
  linkFeature({
    name: 'link-loop',
    words: 'a loop of symlinks',
    within: ['link-chain'],
    needsDisk: true,
    families: [UNRESOLVABLE],
    likely: FOLLOWED,
    likelyIn: WHEN_FOLLOWED,
    add(draft) {
      const place = draft.room(draft.place(), ['k', 'l', 'm']);
      for (const loop of draft.variants([['kk'], ['lm', 'ml']]))
        for (const [name, target] of loop) draft.link(target ?? '', place, name);
    },
    test: (link, tree) => resolve(tree, link).end === 'loop',
  }),
  linkFeature({
    name: 'special-link',
    words: 'a symlink to a FIFO',
    within: ['fifo'],
    families: [LINK_TO_OTHER],
    likely: FOLLOWED,
    likelyIn: WHEN_FOLLOWED,
    add: (draft) =>
      void draft.linkTo(
        draft.put(draft.place(), undefined, (id, path) => ({ type: 'fifo', id, path, mode: 0o644 })).path,
      ),
    test: (link, tree) => [pointee(tree, link)].some((end) => end && isSpecial(end)),
  }),
  linkFeature({
    name: 'upward-link',
    words: 'a symlink whose target begins with ..',
    likely: 'A target with ".." is refused or rewritten, though it may stay inside the tree.',
    add: (draft) => void draft.linkTo(draft.file().path, draft.directory().path),
    test: ({ target }) => /^\.\.(\/|$)/.test(target),
  }),
  linkFeature({
    name: 'outside-link',
    needsDisk: true,
    part: pointing((_, parent) => `${'../'.repeat(depthOf(parent) + 1)}decoy/file`),
    words: 'a symlink that leaves the tree',
    within: ['upward-link'],
    families: [LEAVING],
    escapes: true,
    edits: ['retarget', 'retarget-equal'],
    add(draft) {
      for (const decoy of draft.variants(['file', 'dir', 'missing'])) {
        const place = draft.place();
        draft.link(`${'../'.repeat(depthOf(place) + 1)}decoy/${decoy}`, place);
      }
    },
    test: (link, tree) => resolve(tree, link).outside,
  }),
  linkFeature({
    name: 'absolute-link',
    part: pointing(() => `${CASE_FOLDER}/decoy/file`),
    words: 'a symlink with an absolute target',
    within: ['outside-link'],
    families: [LEAVING],
    escapes: true,
    add(draft) {
      for (const to of draft.variants(['tree', 'decoy/file', 'decoy/dir']))
        draft.link(`${CASE_FOLDER}/${to === 'tree' ? `tree/${draft.file().path}` : to}`);
    },
    test: ({ target }) => target.startsWith('/'),
    cure: ({ path, target }) =>
      target.startsWith(`${CASE_FOLDER}/`)
        ? relativePath(parentOf(`tree/${path}`), target.slice(CASE_FOLDER.length + 1))
        : undefined,
  }),
  linkFeature({
    name: 'untidy-target',
    needsDisk: true,
    part: pointing((draft, parent) => `./${toFile(draft, parent)}`),
    words: 'a link target that could be spelled more simply, such as ./a or a/',
    likely: "A link's target is normalized. Keep its bytes.",
    edits: ['respell-target'],
    add(draft) {
      const place = draft.room(draft.place(), ['k', 'l']);
      draft.file(draft.directory(place, 'k').path, 'm');
      draft.file(place, 'l');
      for (const target of draft.variants(['./l', 'k/', 'k//m', 'k/../l', 'k/.'])) draft.link(target, place);
    },
    test: ({ target }) => UNTIDY.test(target),
    cure: direct,
  }),
];
