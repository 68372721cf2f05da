import { readFileSync } from 'node:fs';
import type { Outcome } from './outcome.js';
import type { Run } from './run-request.js';
import { RunnerFailure } from './runner.js';

/** Empty if this kernel has no such file. */
function readKernelFile(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

function whyPtraceIsRefused(reason: string): string {
  const tracer = /^TracerPid:\s*([1-9]\d*)/m.exec(readKernelFile('/proc/self/status'))?.[1];
  if (tracer) return `difftest is itself being traced, by process ${tracer}, and a program can have only one tracer.`;
  const scope = Number(readKernelFile('/proc/sys/kernel/yama/ptrace_scope'));
  if (scope >= 2) return `Yama forbids tracing here: kernel.yama.ptrace_scope is ${scope}, and must be 0 or 1.`;
  return `This machine forbids ptrace (${reason}), probably by a container's seccomp profile or a security module.`;
}

/** Nothing if the failure is not about tracing. */
function explain({ operation, reason }: RunnerFailure): string | undefined {
  if (operation === 'architecture') return `Tracing works on x86-64 and ARM64, and this machine is ${process.arch}.`;
  if (operation === 'seccomp') return `This machine forbids seccomp filters (${reason}), which tracing needs.`;
  return operation === 'ptrace' ? whyPtraceIsRefused(reason) : undefined;
}

/** Traces a shell that looks for an entry which no case has. If that call is not seen, says why. */
export async function whyNoTracing(run: (run: Run) => Promise<Outcome>): Promise<string | undefined> {
  const path = '.difftest-tracing-probe';
  try {
    const { trace } = await run({ argv: ['/bin/sh', '-c', `test -e ${path}`], trace: true });
    if (trace?.calls.some((call) => call.path === path)) return undefined;
    return "This machine does not let difftest read a traced program's memory, or its entries in /proc.";
  } catch (error) {
    const why = error instanceof RunnerFailure ? explain(error) : undefined;
    if (why === undefined) throw error;
    return why;
  }
}
