// The code of a further thread. It opens a session of its own, and then does the tasks that it is sent.
import { parentPort, workerData } from 'node:worker_threads';
import { interrupt } from '../host/interrupt.js';
import { triggerOf } from '../triage/symptom.js';
import { Schedule } from './schedule.js';
import { type Session, withSession } from './session.js';
import { TaskRunner } from './task-runner.js';
import { type Briefing, JOBS_PER_THREAD, type Reply, type Request } from './thread.js';
import { knowledgeOf } from './world.js';

const { options, seed, deadline } = workerData as Briefing;
const reply = (message: Reply): void => parentPort?.postMessage(message);

const stopped = new Promise<void>((resolve) =>
  parentPort?.on('message', (request: Request) => request === 'stop' && resolve()),
).then(interrupt);

async function serve(session: Session): Promise<void> {
  // The tool passed its trial on the main thread. If it fails it here, this session has none of the checks.
  if (session.failsTrial) return;
  const knowledge = knowledgeOf(session);
  const taskRunner = new TaskRunner(session, new Schedule(session, seed), knowledge);
  const { executor, space } = session;
  const probes = executor.runs;
  parentPort?.on('message', async (request: Request) => {
    if (request === 'stop') return;
    const { id, task, symptoms } = request;
    knowledge.symptoms.push(
      ...symptoms.map(({ key, failure }) => ({ key, failure, trigger: triggerOf(key, failure.case, space) })),
    );
    const result = await taskRunner.run(task).then(
      (done) => ({ result: done }),
      ({ name, message }: Error) => ({ error: { name, message } }),
    );
    reply({
      id,
      ...result,
      work: { runs: executor.runs - probes, toolMs: executor.toolMs, ownMs: performance.eventLoopUtilization().active },
    });
  });
  reply('ready');
  await stopped;
}

await withSession({ ...options, jobs: JOBS_PER_THREAD }, serve, {
  deadline: deadline - performance.timeOrigin,
}).finally(() => parentPort?.close());
