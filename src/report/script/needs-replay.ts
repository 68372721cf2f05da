/** All that a script can do about a fault that strace cannot inject. The saved case lies beside the script's folder. */
export const NEEDS_REPLAY = `echo 'CANNOT TELL: strace cannot inject this fault. It needs difftest replay, with the saved case:' >&2
echo "difftest replay $(cd "$(dirname "$0")" && pwd).json" >&2
exit 2
`;

export const needsReplay = (script: string): boolean => script.endsWith(NEEDS_REPLAY);
