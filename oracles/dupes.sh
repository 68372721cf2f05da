#!/usr/bin/env bash
# dupes.sh DIR
#
# Prints each group of two or more regular files below DIR with equal contents: their relative
# paths in unsigned byte order, each ended by a NUL, and one more NUL after the group. Groups go in
# the order of their contents' SHA-256. Empty files and hard links count. Symlinks are not
# followed; DIR itself may be one.
#
# Defined on every readable tree, at any depth. Otherwise the exit is non-zero and the output is
# incomplete.
set -euo pipefail
export LC_ALL=C
exec </dev/null

[[ $# == 1 && $1 ]] || { echo 'usage: dupes.sh DIR' >&2; exit 2; }
hash find sha256sum
work=$(mktemp -d)
[[ $work == /* ]] || work=$PWD/$work
trap 'rm -rf "$work"' EXIT
[[ $1 == /* ]] || set -- "./$1" # out of reach of CDPATH, and never an option
cd -P "$1"

# The paths and the sums go to separate files, in the same order. Names never come from sha256sum,
# because uutils' garbles those that are not UTF-8. A far file has a path that may be too long to
# open, so it is hashed from its own directory.
far='???????????????????????????????' sum=${BASH_CMDS[sha256sum]}
for _ in {1..7}; do far+=$far; done # 3,968 bytes, just short of PATH_MAX
# -execdir refuses to run if PATH has a relative entry. Only the `+` form of -exec can fail find.
# shellcheck disable=SC2016 # The inner shell expands its arguments.
PATH=/ "${BASH_CMDS[find]}" . \
  -type f ! -path "$far*" -fprintf "$work/near" '%P\0' -exec "$sum" --zero {} + -o \
  -type f -fprintf "$work/far" '%P\0' \
  ! -execdir "$BASH" -c '"$0" --zero "$1" >&3' "$sum" {} \; -exec "$BASH" -c 'exit 1' {} + \
  >"$work/near-sums" 3>"$work/far-sums"
cd "$work"
cat far >>near

# Each line is a sum, a tab and a path. uniq puts an empty line between groups, and sed one after the last.
cut -z -b 1-64 near-sums far-sums |
  paste -z - near |
  sort -z |
  uniq -z --check-chars=64 --all-repeated=separate |
  cut -z -b 66- |
  sed -z '$ G'
