#!/usr/bin/env bash
# reference-many.sh DIR
#
# Prints "<digest>  <name>" and a newline for each tree in DIR, where the digest is that of
# reference.sh and a tree is a directory directly under DIR whose name is a decimal number. The
# order of the lines is not specified. The whole batch shares one set of processes.
#
# Defined on readable trees, at any depth. If any tree cannot be read, the exit is non-zero and no
# digest is printed. It needs reference.sh beside it.
set -euo pipefail
shopt -s extglob nullglob

[[ $# == 1 && $1 ]] || { echo 'usage: reference-many.sh DIR' >&2; exit 2; }
self=$(readlink -f "$0")
# shellcheck source=oracles/reference.sh
source "${self%/*}/reference.sh"

enter "$1"
[[ -r . ]] || { echo "reference-many.sh: $1: Permission denied" >&2; exit 1; }
trees=(+([0-9])/)
((${#trees[@]})) || exit 0
walk "${trees[@]}"
keyed_records >"$work/records"
sort -z records >sorted

# Each tree's records go into a file of its name. A key starts with that name and a slash.
mkdir trees
cd trees
for tree in "${trees[@]}"; do : >"${tree%/}"; done
while IFS= read -rd '' line; do
  printf '%s\0' "${line#*$'\x01'}" >>"${line%%/*}"
done <../sorted
printf '%s\0' "${trees[@]%/}" | xargs -0 sha256sum
