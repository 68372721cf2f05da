#!/usr/bin/env bash
# go.sh DIR
#
# Prints Go's module hash of DIR (dirhash.Hash1, with no path prefix): "h1:", the base64 of a
# SHA-256, and a newline. The hashed bytes are one line for each file, in the unsigned byte order
# of the relative paths:
#
#   <SHA-256 of the content, lowercase hex><two spaces><path><newline>
#
# A symlink to a regular file counts as that file. Directories have no line.
#
# Defined on readable trees under PATH_MAX with no other symlink, no special file, and no newline
# in a file's path. Any other tree gives a non-zero exit and no digest.
set -euo pipefail
export LC_ALL=C
exec </dev/null

[[ $# == 1 && $1 ]] || { echo 'usage: go.sh DIR' >&2; exit 2; }
work=$(mktemp -d)
[[ $work == /* ]] || work=$PWD/$work
trap 'rm -rf "$work"' EXIT
[[ $1 == /* ]] || set -- "./$1" # out of reach of CDPATH, and never an option
cd -P "$1"

refuse='printf "go.sh: %q: not a regular file, or a newline in its path\n" "$@" >&2; exit 1'

# Paths keep their "./" until they are hashed, or a file named "-" would mean stdin.
find . -type d -o -xtype f ! -path $'*\n*' -print0 -o -exec "$BASH" -c "$refuse" go.sh {} + |
  sort -z >"$work/paths"

# Names never come from sha256sum, because uutils' garbles those that are not UTF-8.
xargs -0 -r sha256sum --zero <"$work/paths" | cut -z -b 1-66 >"$work/sums" || exit 1 # not the 123 of xargs
sum=$(cut -z -b 3- "$work/paths" | paste -z -d '\0' "$work/sums" - | tr '\0' '\n' | sha256sum)

bytes=
for ((i = 0; i < 64; i += 2)); do bytes+="\\x${sum:i:2}"; done
encoded=$(printf %b "$bytes" | base64)
echo "h1:$encoded"
