import type { Content } from '../tree/content.js';
import type { Step } from '../tree/steps.js';
import type { Field } from './wire.js';

/** A pattern and a count for each run. */
function contentFields(content: Content): Field[] {
  if (typeof content === 'string') return [content, 1];
  return content.flatMap((run) => (typeof run === 'string' ? [run, 1] : run));
}

/** A step as native/runner/steps.hpp reads it. */
export function stepRequest(step: Step): Field[] {
  const { op, path } = step;
  switch (op) {
    case 'write':
      return [op, path, step.sparse ? 1 : 0, ...contentFields(step.data)];
    case 'symlink':
      return [op, path, step.target];
    case 'link':
    case 'rename':
      return [op, path, step.from];
    case 'chmod':
      return [op, path, step.mode];
    case 'xattr':
      return [op, path, step.value];
    case 'acl':
      return [op, path, step.present ? 1 : 0];
    case 'touch':
    case 'touch-all':
      return [op, path, step.atime, step.mtime, step.nanos ?? 0];
    case 'mkdir':
    case 'fifo':
    case 'socket':
    case 'remove':
      return [op, path];
  }
}
