import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Adviser } from '../host/ask.js';
import { withBox } from '../host/box.js';
import { clangVersion } from '../host/clang.js';
import { compiler } from '../host/compile.js';
import { Interrupted, UsageError } from '../host/errors.js';
import { allEnded } from '../host/parallel.js';
import { redact, redactWords } from '../host/secrets.js';
import { blankReport, secondsSince } from '../report/blank.js';
import type { RunFolder } from '../report/run-folder.js';
import type { Report } from '../report/schema.js';
import { counted } from '../report/text.js';
import type { Api } from './api.js';
import { type Card, cardFile, readCards } from './card.js';
import { type Headers, headersIn } from './headers.js';
import { type Library, readLibrary } from './library.js';
import { type Match, matchSignature } from './match.js';
import { promptFor, propose } from './proposer.js';
import { type Case, resultsOf } from './results.js';
import { type Trial, tryCard } from './trial.js';

export interface FunnelOptions {
  readonly include: string;
  readonly cards?: string;
  readonly proposer?: Adviser;
  /** Such as c++20. */
  readonly standard: string;
  readonly flags: readonly string[];
  /** A function with no accepted card is a finding. */
  readonly requireAll: boolean;
  readonly progress: (line: string) => void;
}

const SAVE_EVERY_MS = 1000;

async function functionsIn(headers: Headers, include: string): Promise<Library> {
  const library = await readLibrary(headers);
  const [broken] = library.broken;
  if (library.functions.length > 0) return library;
  throw new UsageError(
    broken
      ? `${broken.name} does not compile. Fix it, or give the --std or --flag that it needs.\n${redact(broken.messages)}`
      : `the headers in ${include} declare no public function. Name the folder that holds the library's interface.`,
  );
}

/** A card may name its header from a folder above or below the include folder. */
const isHeader = (name: string, given: string): boolean =>
  `/${name}`.endsWith(`/${given}`) || given.endsWith(`/${name}`);

function matchCard({ signature, header = '' }: Card, library: Library): Match {
  const inHeader = ({ names }: Api): boolean =>
    names.some(({ file }) => isHeader(library.headers.nameOf(file), header));
  return matchSignature(signature, library, inHeader);
}

async function firstReport(options: FunnelOptions, cards: readonly Card[], headers: Headers): Promise<Report> {
  const { include, proposer, standard, flags } = options;
  const report = blankReport('examples', include, 0);
  const [clang, confinement] = await Promise.all([clangVersion(), withBox({}, async (box) => box.confinement)]);
  const strays = cards.filter(({ header }) => header && !headers.names.some((name) => isHeader(name, header)));
  return {
    ...report,
    settings: {
      cards: options.cards ?? '',
      propose: redact(proposer?.command ?? ''),
      std: standard,
      flags: redactWords(flags),
      compiler: compiler(),
      confinement,
    },
    versions: { ...report.versions, clang },
    notChecked:
      cards.length === 0 && !proposer ? [{ what: 'any example', why: 'no cards: give --cards or --propose' }] : [],
    notes: [
      ...(confinement === 'none' ? ['This machine offers no confinement, so the examples ran without it'] : []),
      ...strays.map(({ origin, header }) => `${origin}: header: there is no ${header} in ${include}`),
    ],
  };
}

/** Takes the functions from the headers, tries the cards, and asks for a card for each function that is left. */
export async function runFunnel(options: FunnelOptions, folder: RunFolder): Promise<Report> {
  const { include, proposer, standard, progress } = options;
  // An example may rest on assert(), so no flag is allowed to turn that off.
  const headers = headersIn(include, [`-std=${standard}`, ...options.flags, '-UNDEBUG']);
  const cards = options.cards === undefined ? [] : readCards(options.cards);
  const first = await firstReport(options, cards, headers);
  const library = await functionsIn(headers, include);
  progress(`${counted(library.functions.length, 'function')} in ${counted(headers.names.length, 'header')}`);

  // Each card has its slot, so that the report is in the same order however the work was shared out.
  const slots: (Trial | undefined)[] = [];
  const unanswered: Case[] = [];
  const trials = (): Trial[] => slots.filter((trial) => trial !== undefined);
  const report = (): Report => {
    const results = resultsOf(library, trials(), unanswered, options.requireAll);
    const notChecked = [...first.notChecked, ...results.notChecked];
    return { ...first, ...results, notChecked, seconds: secondsSince(first) };
  };
  const limit = pLimit(availableParallelism());
  let savedAt = 0;
  const start = (card: Card, match: Match): Promise<void> => {
    const slot = slots.push(undefined) - 1;
    return limit(async () => {
      const trial = await tryCard(card, match, headers);
      slots[slot] = trial;
      progress(`${trial.reject?.cause ?? 'accepted'}: ${card.signature}`);
      if (Date.now() - savedAt < SAVE_EVERY_MS) return;
      folder.save(report());
      savedAt = Date.now();
    });
  };

  // One question at a time, since the command may be rationed; its answers are tried meanwhile.
  const ask = async (asked: Adviser): Promise<void> => {
    const covered = new Set(trials().flatMap(({ api, reject }) => (reject ? [] : [api])));
    const wanted = library.functions.filter((api) => !covered.has(api));
    const inTurn = pLimit(1);
    await allEnded(
      wanted.map(async (api, index) => {
        const { signature } = api;
        const answer = await inTurn(() => propose(asked, promptFor(api, headers, standard)));
        if ('cause' in answer) return void unanswered.push({ ...answer, subject: signature });
        const card = { ...answer, origin: '', signature, header: headers.nameOf(api.start.file) };
        const name = `proposed/${index + 1}-${api.name.replace(/\W+/g, '_').slice(0, 60)}.json`;
        const origin = folder.write(name, cardFile({ ...card, example: redact(card.example) }));
        await start({ ...card, origin }, { kind: 'found', api });
      }),
    );
    const [failure] = unanswered;
    if (failure && trials().length === 0 && unanswered.every(({ cause }) => cause === 'proposer-failed'))
      throw new UsageError(
        `--propose failed for every function: ${failure.detail}. Run it by itself to see why.\n${failure.output}`,
      );
  };

  try {
    await allEnded(cards.map((card) => start(card, matchCard(card, library))));
    if (proposer) await ask(proposer);
  } catch (error) {
    if (error instanceof Interrupted) folder.save(report());
    throw error;
  }
  return { ...report(), status: 'complete' };
}
