#!/usr/bin/env bash
# reference.sh DIR
#
# Prints the reference digest of DIR: 64 lowercase hex digits and a newline. It is the SHA-256 of
# one record for each regular file and symlink below DIR, in the unsigned byte order of their
# relative paths, each ended by a NUL:
#
#   F:<path>:<SHA-256 of the content, lowercase hex>
#   L:<path, with a backslash before each colon and backslash>:<target>
#
# Directories and special files have no record. DIR itself may be a symlink.
#
# Defined on every readable tree, at any depth. A missing root or an unreadable entry gives a
# non-zero exit and no digest.
set -euo pipefail
export LC_ALL=C
exec </dev/null

# enter DIR makes the scratch folder $work, and then goes into DIR.
enter() {
  hash find sha256sum
  work=$(mktemp -d)
  [[ $work == /* ]] || work=$PWD/$work
  trap 'rm -rf "$work"' EXIT
  [[ $1 == /* ]] || set -- "./$1" # out of reach of CDPATH, and never an option
  cd -P "$1"
}

# walk ROOT... writes three fields for each entry, each ended by a NUL, and the files' sums in the
# same order. Names never come from sha256sum, because uutils' garbles those that are not UTF-8.
#
#   $work/near, $work/far   "<root>/<path>", "F:<path>:", ""
#   $work/links             "<root>/<path>", "L:<path>", ":<target>"
#
# A far file has a path that may be too long to open, so it is hashed from its own directory.
walk() {
  local far='???????????????????????????????' sum=${BASH_CMDS[sha256sum]}
  for _ in {1..7}; do far+=$far; done # 3,968 bytes, just short of PATH_MAX
  # -execdir refuses to run if PATH has a relative entry. Only the `+` form of -exec can fail find.
  # shellcheck disable=SC2016 # The inner shell expands its arguments.
  PATH=/ "${BASH_CMDS[find]}" "$@" \
    -type l -fprintf "$work/links" '%p\0L:%P\0:%l\0' -o \
    -type f ! -path "$far*" -fprintf "$work/near" '%p\0F:%P:\0\0' -exec "$sum" --zero {} + -o \
    -type f -fprintf "$work/far" '%p\0F:%P:\0\0' \
    ! -execdir "$BASH" -c '"$0" --zero "$1" >&3' "$sum" {} \; -exec "$BASH" -c 'exit 1' {} + \
    >"$work/near-sums" 3>"$work/far-sums"
}

# Goes into $work, and prints for each entry a key to sort by, the byte 01, its record and a NUL.
#
# The key is the first field. The byte after it must sort before any byte of a path, so an escape
# that keeps the order frees 01: 01 becomes 02 02, and 02 becomes 02 03. Links come last, where
# paste has run out of sums. Moving fields with sed's groups would cost more than all the hashing.
keyed_records() {
  cd "$work"
  cut -z -b 1-64 near-sums far-sums >sums
  sed -z '1~3 { s/\x02/\x02\x03/g; s/\x01/\x02\x02/g }; 2~3 { /^L/ s/[:\\]/\\&/2g }' near far links |
    paste -z -d $'\x01\\0\\0' - - - sums
}

# reference-many.sh reads this file for the functions above.
((${#BASH_SOURCE[@]} < 2)) || return 0

[[ $# == 1 && $1 ]] || { echo 'usage: reference.sh DIR' >&2; exit 2; }
enter "$1"
walk .
keyed_records >"$work/records"
sort -z records | cut -z -d $'\x01' -f 2- | sha256sum >line
read -r digest _ <line
echo "$digest"
