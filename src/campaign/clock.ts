/** When a campaign began, when it stops starting things, and when it kills what is still running. */
export interface Clock {
  readonly started: number;
  readonly ends: number;
  readonly deadline: number;
}

export function clockOf({ timeMs = Number.POSITIVE_INFINITY }: { readonly timeMs?: number }): Clock {
  const started = performance.now();
  return { started, ends: started + timeMs, deadline: started + timeMs + Math.min(5000, Math.max(1000, timeMs / 20)) };
}
