// Loaded into difftest, so that a test can tell that a further thread takes part. It prints a line for each task
// that a thread is given.
import { writeSync } from 'node:fs';
import { Worker } from 'node:worker_threads';

const { postMessage } = Worker.prototype;

Worker.prototype.postMessage = function (request) {
  if (request.task) writeSync(2, 'a thread has a task\n');
  postMessage.call(this, request);
};
