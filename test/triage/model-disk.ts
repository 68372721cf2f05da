// A filesystem as plain objects. It carries out the engine's steps, and lists the newest entry first, as tmpfs does.
import { CASE_FOLDER } from '../../src/tree/outside.js';

export class ModelDisk {
  inodes = 0;
  top = this.node('directory');

  node(type, more = {}) {
    const children = type === 'directory' ? new Map() : undefined;
    return { type, children, mode: children ? 0o755 : 0o644, inode: ++this.inodes, mtime: 0, atime: 0, ...more };
  }

  /** The directory that holds a step's path, and the last name. */
  place(path) {
    const names = path.split('/').filter(Boolean);
    const name = names.pop();
    return [names.reduce((parent, inner) => parent?.children?.get(inner), this.top)?.children, name];
  }

  at(path) {
    const [children, name] = this.place(path);
    return name === '.' ? this.top : children?.get(name);
  }

  /** What an absolute path leads to, with links followed. */
  follow(path) {
    const way = [];
    const left = path.split('/').reverse();
    const system = { children: new Map([[CASE_FOLDER.slice(1), this.top]]), type: 'directory' };
    for (let links = 0; left.length > 0; ) {
      const name = left.pop();
      const here = way.at(-1) ?? system;
      if (!here.children) return undefined;
      if (name === '..') way.pop();
      if (['', '.', '..'].includes(name)) continue;
      const next = here.children.get(name);
      if (!next || links > 40) return undefined;
      if (next.type !== 'symlink') way.push(next);
      else {
        links++;
        if (next.target.startsWith('/')) way.length = 0;
        left.push(...next.target.split('/').reverse());
      }
    }
    return way.at(-1) ?? system;
  }

  *walk(node, path = '') {
    if (node) yield [path, node];
    for (const [name, child] of [...(node?.children ?? [])].reverse())
      yield* this.walk(child, path ? `${path}/${name}` : name);
  }

  carryOut({ op, path, from, data, sparse, target, mode, mtime, nanos, atime, value, present }) {
    const [children, name] = this.place(path);
    const node = children?.get(name);
    if (op === 'mkdir') children.set(name, this.node('directory'));
    else if (op === 'fifo' || op === 'socket') children.set(name, this.node(op));
    else if (op === 'symlink') children.set(name, this.node(op, { target }));
    else if (op === 'write') children.set(name, Object.assign(node ?? this.node('file'), { data, sparse }));
    else if (op === 'link') children.set(name, this.at(from));
    else if (op === 'remove') children?.delete(name);
    else if (op === 'chmod') node.mode = mode;
    else if (op === 'xattr') node.xattr = value || undefined;
    else if (op === 'acl') node.acl = present;
    else if (op === 'touch') Object.assign(node, { mtime, nanos, atime });
    else if (op === 'touch-all') for (const [, inner] of this.walk(node)) Object.assign(inner, { mtime, atime });
    else {
      const moved = this.at(from);
      this.carryOut({ op: 'remove', path: from });
      children.set(name, moved);
    }
  }
}

/** A box for the engine, in which `run(disk, command line, environment)` stands in for every process. */
export function modelBox(run) {
  const disk = new ModelDisk();
  const clear = () => disk.top.children.clear();
  const outcome = { end: 'exit', code: 0, stdout: '', stderr: '', ms: 0, cpuMs: 0, changed: false };
  return {
    confinement: 'namespaces',
    folder: CASE_FOLDER,
    outFolder: CASE_FOLDER,
    apply(steps) {
      for (const step of steps) disk.carryOut(step);
    },
    clear,
    settle: async () => undefined,
    scan: async (root) => [...disk.walk(disk.at(root))].map(([path, node], id) => ({ ...node, id, path })),
    unread: async (root) =>
      [...disk.walk(disk.at(root))].flatMap(([path, node]) =>
        (node.type === 'file' || node.target) && node.atime === node.mtime ? [path] : [],
      ),
    run: async ({ rawArgv, env }) => ({ ...outcome, ...run(disk, rawArgv.join(' '), env) }),
    whyNoTracing: async () => 'it is a model',
    close: async () => clear(),
  };
}
