#!/usr/bin/env bash
# git.sh DIR
#
# Prints the id that git gives to DIR as a tree: 40 lowercase hex digits and a newline. An id is
# the SHA-1 of "<kind> <size of the body, in decimal>", a NUL, and the body:
#
#   blob   a file's content, or a symlink's target
#   tree   for each entry "<mode> <name>", a NUL, and its id as 20 bytes
#
# The modes are 100644, 100755 (the owner's exec bit), 120000 (symlink) and 40000 (directory).
# Entries go in the unsigned byte order of their names, as if directories ended in "/". Special
# files are dropped, and so are directories with no file or symlink anywhere below them.
#
# git refuses to hold a path that Windows could take for its own folder, and so does this script.
# These are git's defaults on Linux: core.protectNTFS is on and core.protectHFS is off. In any case
# of letters, and with any dots and spaces after it, the path of a file or symlink may not have:
#
#   .git or git~1                      as a name, or as a part of one next to "\" or before ":"
#   .gitmodules or gitmod~1 and kin    likewise, but only in the path of a symlink
#
# check_path below has the exact rules.
#
# Defined on the other readable trees under PATH_MAX without .gitignore or .gitattributes. git obeys
# those files, while this script, which does not run git, hashes them like any other. A refused
# path, a missing root or an unreadable entry gives a non-zero exit and no digest.
set -euo pipefail
export LC_ALL=C
exec </dev/null

[[ $# == 1 && $1 ]] || { echo 'usage: git.sh DIR' >&2; exit 2; }
work=$(mktemp -d)
[[ $work == /* ]] || work=$PWD/$work
trap 'rm -rf "$work"' EXIT
[[ $1 == /* ]] || set -- "./$1" # out of reach of CDPATH, and never an option
cd -P "$1"

# With a "/" after each directory, the order of whole paths is git's order in every directory.
find . -type d -printf 'd %d 0 0 %p/\0' -o \
  -type f -printf 'f %d %m %s %p\0' -o \
  -type l -printf 'l %d 0 0 %p\0' -fprintf "$work/links" '%p\0%l\0' |
  sort -z -t ' ' -k 5 >"$work/entries"

declare -A targets
while IFS= read -rd '' path && IFS= read -rd '' target; do
  targets[$path]=$target
done <"$work/links"

# A name starts after a slash, or after a backslash that is not itself the first byte of a name.
start='(/|[^/]\\)'
own_folder=$start'(\.git|git~1)[. ]*($|[/\:])'
short_names='gitmod~[1-4]|gi7eba~[1-9]|gi7eb~[1-9][0-9]|gi7e~[1-9][0-9]{2}|gi7~[1-9][0-9]{3}'
short_names+='|gi~[1-9][0-9]{4}|g~[1-9][0-9]{5}|~[1-9][0-9]{6}'
modules=$start'(\.gitmodules|'$short_names')[. ]*($|:)|/\.gitmodules/'

# check_path TYPE PATH exits if git would refuse that file or symlink.
check_path() {
  local path=${2,,}
  # Matching a regular expression is slow, and few paths come near one.
  [[ $path == *git* || $path == *'~'* ]] || return 0
  [[ $path =~ $own_folder ]] || [[ $1 == l && $path =~ $modules ]] || return 0
  printf 'git.sh: %q: git refuses this path\n' "$2" >&2
  exit 1
}

# put_content PATH SIZE. A short file with no NUL fits in a variable, which saves a process.
put_content() {
  local text
  if (($2 <= 16384)) && ! IFS= read -rd '' text <"$1" && [[ -v text ]] && ((${#text} == $2)); then
    printf %s "$text"
  else
    cat "$1"
  fi
}

# Entries are numbered as they come, the root being 0. Entry N's object is the file $work/N, so
# that one sha1sum serves all the blobs, and one more each level of directories.
names=() modes=() ids=() children=() blobs=() levels=() ancestors=()
n=0
while read -rd . type depth mode size && IFS= read -rd '' path; do
  path=.${path%/} # every path starts with the dot that ended the first read
  [[ $type == d ]] || check_path "$type" "$path"
  names[n]=${path##*/}
  if ((depth)); then children[${ancestors[depth - 1]}]+=" $n"; fi
  case $type in
    d)
      modes[n]=40000 ancestors[depth]=$n levels[depth]+=" $n"
      ;;
    f)
      modes[n]=$((8#$mode & 8#100 ? 100755 : 100644)) blobs+=("$n")
      { printf 'blob %d\0' "$size"; put_content "$path" "$size"; } >"$work/$n"
      ;;
    l)
      modes[n]=120000 blobs+=("$n") target=${targets[$path]}
      printf 'blob %d\0%s' ${#target} "$target" >"$work/$n"
      ;;
  esac
  n=$((n + 1))
done <"$work/entries"
cd "$work"

# hash_objects N... sets ids[N].
hash_objects() {
  local id n
  (($#)) || return 0
  if (($# < 5000)); then sha1sum "$@"; else printf '%s\n' "$@" | xargs sha1sum; fi >sums
  while read -r id n; do ids[n]=$id; done <sums
}

# write_tree N writes the object of a directory whose entries are hashed, unless git drops it.
write_tree() {
  local child i escapes fields=() size=0
  for child in ${children[$1]-}; do
    [[ ${ids[child]-} ]] || continue
    escapes=
    for ((i = 0; i < 40; i += 2)); do escapes+="\\x${ids[child]:i:2}"; done
    fields+=("${modes[child]}" "${names[child]}" "$escapes")
    size=$((size + ${#modes[child]} + ${#names[child]} + 22))
  done
  ((size || $1 == 0)) || return 0
  {
    printf 'tree %d\0' "$size"
    if ((size)); then printf '%s %s\0%b' "${fields[@]}"; fi
  } >"$1"
  trees+=("$1")
}

hash_objects "${blobs[@]}"
for ((depth = ${#levels[@]} - 1; depth >= 0; depth--)); do
  trees=()
  for n in ${levels[depth]}; do write_tree "$n"; done
  hash_objects "${trees[@]}"
done
echo "${ids[0]}"
