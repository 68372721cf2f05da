import type { Observers } from '../campaign/campaign.js';
import { counted, duration, printable } from '../report/text.js';
import { grouped } from '../tree/numbers.js';

const BAR = 24;
const REDRAW_MS = 100;

/** Shows a campaign on stderr: each cause as it is confirmed and, on a terminal, a bar. */
export function watchCampaign(): Pick<Observers, 'onProgress' | 'onCause' | 'onLimits'> & { close(): void } {
  const { stderr } = process;
  const isLive = stderr.isTTY && process.env.TERM !== 'dumb';
  const wipe = (): void => void (isLive && stderr.write('\r\x1b[K'));
  let drawnAt = 0;
  return {
    onProgress({ trees, failed, done, secondsLeft }) {
      if (!isLive || performance.now() - drawnAt < REDRAW_MS) return;
      drawnAt = performance.now();
      const filled = Math.round(Math.min(1, done) * BAR);
      const left =
        secondsLeft === undefined ? '' : `, about ${duration(Math.ceil(secondsLeft)).replace('.0', '')} left`;
      const line = `${'█'.repeat(filled)}${'░'.repeat(BAR - filled)} ${counted(trees, 'tree')}${failed > 0 ? `, ${grouped(failed)} failed` : ''}${left}`;
      stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    },
    onCause({ title }) {
      wipe();
      stderr.write(`found: ${printable(title)}\n`);
    },
    onLimits: (sentence) => void stderr.write(`${printable(sentence)}.\n`),
    close: wipe,
  };
}
