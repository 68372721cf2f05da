import type { Bytes } from '../../src/tree/bytes.js';
import { without } from '../../src/tree/edit.js';
import { isValidName } from '../../src/tree/paths.js';
import type { Feature } from '../feature.js';
import { oddNamesOf } from './name-feature.js';

/** How many words one tree takes. Each round has one such tree, and goes on where the last one stopped. */
const WORDS_PER_TREE = 120;

/** A name such as `a.txt` may make a tool treat the content as text, which would change these bytes. */
const ODD_TEXT = ' A\r\n\xe9\n';

export const TOOL_WORD = 'tool-word';

/** Words that may mean something to this one tool, as names, as the starts and ends of the names of files and links, and as the start of a content. */
export function toolWords(words: readonly Bytes[]): Feature {
  const known = new Set(words);
  return {
    name: TOOL_WORD,
    words: 'a word from the tool itself',
    unnamed: true,
    requires: 'words',
    vocabulary: words,
    add(draft) {
      if (!draft.leads || words.length === 0) return;
      const start = (draft.round % Math.ceil(words.length / WORDS_PER_TREE)) * WORDS_PER_TREE;
      const shared = draft.directory('').path;
      for (const word of words.slice(start, start + WORDS_PER_TREE)) {
        draft.file(shared, undefined, { data: `${word}${draft.content()}\n${draft.content()}` });
        if (!isValidName(word)) continue;
        draft.file(draft.directory('', word).path, word);
        for (const name of [`a${word}`, `${word}a`]) draft.file(shared, name, { data: draft.content() + ODD_TEXT });
        draft.link('missing', shared, `${word}b${word}`);
      }
    },
    bearers: (tree) => oddNamesOf(tree).flatMap(({ name, entry }) => (known.has(name) ? [entry] : [])),
    remove: without,
  };
}
