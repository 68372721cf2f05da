import { shellWord } from '../host/shell.js';
import { KINDS } from '../kinds/kinds.js';
import { renderJson } from '../report/json.js';
import type { RunFolder } from '../report/run-folder.js';
import type { Finding, NotChecked, Report, Symptom } from '../report/schema.js';
import { lowerFirst } from '../report/text.js';
import { groupSymptoms } from '../triage/group.js';
import { nameOfKey } from '../triage/symptom.js';

type Overlaps = NonNullable<Report['overlaps']>;

const HIDDEN = 'hidden by the cause ';

export const isHiddenByCause = ({ why }: NotChecked): boolean => why.startsWith(HIDDEN);

/** What was found on no tree of the campaign, but on a probe, a saved case or under a fault, counts as one tree. */
const treesShowing = (names: readonly string[], overlaps: Overlaps): number =>
  Math.max(
    1,
    overlaps.reduce((sum, { symptoms, trees }) => sum + (symptoms.some((name) => names.includes(name)) ? trees : 0), 0),
  );

/** What a cause kept from being checked. */
function hiddenBy(id: string, symptoms: readonly Symptom[]): NotChecked[] {
  const hidden = symptoms.flatMap(({ origin }) => origin?.hides ?? []);
  return [...new Set(hidden)].slice(0, 3).map((what) => ({ what, why: HIDDEN + id }));
}

/** Groups symptoms into findings. It runs nothing, so a merge of shards gives what one run would have. */
export function findingsOf(
  symptoms: readonly Symptom[],
  overlaps: Overlaps,
): { findings: Finding[]; hidden: NotChecked[] } {
  const groupable = symptoms.flatMap((symptom) => {
    const { origin, severity, dataLoss } = symptom;
    const name = origin ? nameOfKey(origin.key) : '';
    return origin
      ? [{ ...origin, name, severity, dataLoss, symptom: { ...symptom, trees: treesShowing([name], overlaps) } }]
      : [];
  });
  const findings = groupSymptoms(groupable).flatMap(({ id, root, worst, symptoms: members }): Finding[] => {
    const [shown] = members;
    if (!shown) return [];
    const { origin: _, ...evidence } = shown.symptom;
    // The root speaks for the whole cause, unless the case shown is only kin to it.
    const isRootsCase =
      root.key.trigger.length > 0 &&
      root.key.trigger.every(({ name }) => shown.key.needs.includes(name)) &&
      !root.key.vague;
    const speaker = isRootsCase ? root.symptom : shown.symptom;
    // A link to ./y is respelled whether or not y exists. The smallest case dangles, and its title would blame that too.
    const { title } = isRootsCase && root.statement === shown.statement ? root.symptom : shown.symptom;
    const isWorst = worst.severity === shown.severity && worst.dataLoss === shown.dataLoss;
    const [first] = members.toSorted((a, b) => Number(a.index < 0) - Number(b.index < 0) || a.index - b.index);
    return [
      {
        id,
        ...evidence,
        title: isWorst ? title : `${title}; at worst, ${lowerFirst(worst.statement ?? worst.symptom.title)}`,
        severity: worst.symptom.severity,
        dataLoss: worst.dataLoss,
        trees: treesShowing(
          members.map(({ name }) => name),
          overlaps,
        ),
        seed: first?.symptom.seed,
        needs: speaker.needs,
        likely: speaker.likely ?? evidence.likely,
        symptoms: members.map(({ symptom }) => symptom),
      },
    ];
  });
  return { findings, hidden: findings.flatMap(({ id, symptoms: members }) => hiddenBy(id, members)) };
}

/** Keeps the `findings` folder of a run in step with its findings, whose grouping can change until the end. */
export function findingFiles(folder: RunFolder): (findings: readonly Finding[]) => Finding[] {
  const written = new Map<string, { symptom: string; paths: Pick<Finding, 'file' | 'repro' | 'replay'> }>();
  const remove = (id: string): void => {
    for (const name of [`${id}.json`, id]) folder.remove(`findings/${name}`);
    written.delete(id);
  };
  return (findings) => {
    for (const id of written.keys()) if (!findings.some((finding) => finding.id === id)) remove(id);
    return findings.map(({ symptoms, ...finding }) => {
      const { id } = finding;
      const origin = symptoms[0]?.origin;
      if (origin && written.get(id)?.symptom !== nameOfKey(origin.key)) {
        if (written.has(id)) remove(id);
        const file = origin.case && folder.write(`findings/${id}.json`, renderJson({ ...origin.case, id }));
        const repro = origin.script && folder.write(`findings/${id}/repro.sh`, origin.script, 0o755);
        // The command line knows only the built-in kinds.
        const canReplay = file && KINDS.some(({ name }) => name === origin.case?.kind);
        written.set(id, {
          symptom: nameOfKey(origin.key),
          paths: { file, repro, replay: canReplay ? `difftest replay ${shellWord(file)}` : undefined },
        });
      }
      return { ...finding, ...written.get(id)?.paths, symptoms };
    });
  };
}
