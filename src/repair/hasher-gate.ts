import { runCampaign } from '../campaign/campaign.js';
import { replayCase } from '../campaign/replay.js';
import { DoesNotCompile } from '../host/cpp-source.js';
import { failingFindings } from '../report/verdict.js';
import type { Gate } from './gate.js';

export interface HasherOptions {
  /** Folders of headers, that of the original among them. */
  readonly includes: string[];
  readonly trees: number;
  readonly seed: number;
}

const UNSANITIZED = { what: 'the sanitizers', why: 'a repair runs none: use difftest hasher --sanitize' };

/** A finding's case is the path of its saved case. */
export const hasherGate = (options: HasherOptions): Gate<string | undefined> => ({
  subject: 'program, which prints the digest of the directory named in its argument',
  async judge(source, folder) {
    try {
      const campaign = await runCampaign({ kind: 'hasher', source, oracle: 'reference', ...options }, { folder });
      const report = { ...campaign, notChecked: [...campaign.notChecked, UNSANITIZED] };
      const { includes } = options;
      return {
        report,
        found: failingFindings(report).map((finding) => ({ finding, case: finding.file })),
        isFreeOf: async ({ case: file }) =>
          file !== undefined && (await replayCase(file, { source, includes })).findings.length === 0,
      };
    } catch (error) {
      if (error instanceof DoesNotCompile) return { errors: error.messages };
      throw error;
    }
  },
});
