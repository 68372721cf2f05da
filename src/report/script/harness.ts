// The fixed part of a script: what makes a scratch folder, confines the tool and gives the verdict.

/** A script defines only those of these functions that it uses. */
const FUNCTIONS: Readonly<Record<string, string>> = {
  pin: 'pin() { PATH=/usr/bin:/bin find "$1" -depth -execdir touch -hmd "@$2" {} + -execdir touch -had "@$3" {} +; }',
  first_word: `first_word() { tr -s ' \\t\\r\\0' '\\n' <"$1" | grep -am1 .; }`,
  times_listed: `times_listed() {
  local line count=0 root; eval "root=$tree"
  while IFS= read -rd "$2" line || [[ -n $line ]]; do
    line=\${line#"\${root%/}/"} line=\${line#"$(realpath "$root")/"} line=\${line#./}
    [[ \${line%/} != "$1" ]] || count=$((count + 1))
  done <"$last"
  echo $count
}`,
  started: `started() { [[ $status != 12[67] ]] && ! grep -qE 'sh: (.*: (command )?not found|[0-9]+: [^ ]+: Permission denied)$' "$notes/errors" || { show; cannot 'a command could not be started'; }; }`,
  // What is in a directory that cannot be searched would seem to be absent.
  is_absent: `is_absent() { find "\${scratch[@]}" -type d ! -perm -u+x -exec chmod u+x {} \\; && [[ ! -e $1 && ! -L $1 ]]; }`,
  has_fired: `has_fired() { grep -qs INJECTED "$notes/calls"; }`,
  within_quota: `within_quota() {
  "\${@:2}" & while kill -0 $! 2>/dev/null; do (($(du -sB1 "$work" 2>/dev/null | cut -f1) < $1)) || kill $!; sleep 0.05; done; wait $!
}`,
};

export const functionsUsedBy = (code: string): string[] =>
  Object.entries(FUNCTIONS).flatMap(([name, definition]) =>
    new RegExp(`[\\s(]${name}(\\s|$)`).test(code) ? [definition] : [],
  );

export interface Harness {
  readonly workdir: string;
  readonly hasSecondDevice: boolean;
  /** Words for the further paths that the tool may write to. */
  readonly writable: readonly string[];
  readonly isRisky: boolean;
  /** Bash commands that put the placeholders' words into `$line`. */
  readonly filling: readonly string[];
  readonly seconds: number;
}

const SECOND_DEVICE = `other=$(mktemp -d -p "\${OTHER_DEVICE:-/var/tmp}") && scratch+=("$other") && mkdir "\${other:?}/other" && other+=/other || exit
[[ $(stat -c %d "$other") != "$(stat -c %d "$work")" ]] || cannot 'set OTHER_DEVICE to a folder on a second filesystem'
`;

const UNCONFINED = `{ echo 'Note: unshare does not work here, so the tool is not confined.' >&2
  confine=(); ((EUID != 0)) || confine=(setpriv --bounding-set -all --inh-caps -all); }`;
const REFUSED = `cannot 'this case could lead a careless tool out of its folder, and unshare cannot confine it here'`;

export function harness({ workdir, hasSecondDevice, writable, isRisky, filling, seconds }: Harness): string {
  const folders = ['"$work"', ...(hasSecondDevice ? ['"$other"'] : [])];
  return `export LC_ALL=C; umask 022; unset cwd input limit quiet shell excused
top=$(mktemp -d -p "\${WORKDIR:-${workdir}}" 2>/dev/null || mktemp -d) || exit 2
from=$PWD work=$top/work notes=$top/notes scratch=("$top") now=$(date +%s) verdict=2
cannot() { echo "CANNOT TELL: $1" >&2; exit; }
discard() { find "\${@:?}" -type d -exec chmod u+rwx {} \\; && rm -rf "$@"; }
trap 'discard "\${scratch[@]}"; exit $verdict' EXIT
[[ $top =~ ^/[[:alnum:]_./-]+$ ]] || cannot 'set WORKDIR to a plain, absolute path'
mkdir "$work" "$notes" && previous=$notes/previous last=$notes/last || exit
${hasSecondDevice ? SECOND_DEVICE : ''}afresh() { cd "$top" && discard ${folders.join(' ')} && mkdir ${folders.join(' ')} "$work/tmp" && cd "$work" || exit; }

# The tool is not root, and can write only to the scratch folders.
confine=(unshare -rm bash -ec 'mount -a -t noproc -o remount,bind,ro 2>/dev/null || true; open=
  while [[ $1 != -- ]]; do mount --bind "$1" "$1"; mount -o remount,bind,rw "$1" || true; open+=" $1 "; shift; done
  findmnt -rno TARGET -O rw | while read -r point; do printf -v point %b "$point"
    [[ $point == /proc* || $open == *" $point "* ]] || mount -o remount,bind,ro "$point" 2>/dev/null || [[ ! -w $point ]]
  done; cd "$PWD"; exec unshare --map-user=1000 --map-group=1000 "$@"' - ${[...folders, '"$notes"', ...writable].join(' ')} --)
"\${confine[@]}" true 2>/dev/null || ${isRisky ? REFUSED : UNCONFINED}

# try NAME [WORD...] runs one of the commands, after those words of env's. With run, it has to succeed.
try() {
  local line=\${!1}
  ${filling.join('\n  ')}
  status=0; [[ ! -e $last ]] || mv "$last" "$previous"
  { (cd "\${cwd:-$from}" && ulimit -Sn 1024 && $limit timeout -k 1 ${seconds} "\${confine[@]}" \\
    env LC_ALL=C.UTF-8 TZ=UTC TMPDIR="$work/tmp" "\${@:2}" \${shell:-sh} -c "$line") <"\${input:-/dev/null}" >"$last" 2>"$notes/errors"; } 2>/dev/null || status=$?
  [[ -n $quiet ]] || show
}
run() { try "$@"; ((status == 0)) || { [[ -z $quiet ]] || show; cannot "the $1 command fails, where it did not before"; }; }
show() { { head -c 600 "$last"; tail -c 600 "$notes/errors"; } | cat -v; }`;
}
