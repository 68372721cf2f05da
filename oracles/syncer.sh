#!/usr/bin/env bash
# syncer.sh SRC DST STATE
#
# Makes the directory DST equal to the directory SRC, and prints nothing. It keeps what copier.sh
# keeps, which must lie beside it.
#
# It DELETES what DST holds, so it takes only a DST that is empty or that it filled itself. It knows
# the latter by the file syncer-destination in the directory STATE, which it writes when DST is
# empty. Any other DST is refused with exit status 2, as is a DST that is a symlink. None of the
# three directories may lie inside another.
#
# Defined on readable trees under PATH_MAX. Otherwise the exit is non-zero and DST is incomplete.
set -euo pipefail
export LC_ALL=C
exec </dev/null

[[ $# == 3 && $1 && $2 && $3 ]] || { echo 'usage: syncer.sh SRC DST STATE' >&2; exit 2; }
refuse() { echo "syncer.sh: $1" >&2; exit 2; }
self=$(readlink -f "$0")

src=$1 dst=$2 state=$3
[[ $src == /* ]] || src=$PWD/$src
[[ $dst == /* ]] || dst=$PWD/$dst
[[ $state == /* ]] || state=$PWD/$state
while [[ $dst == ?*/ ]]; do dst=${dst%/}; done
[[ ! -L $dst ]] || refuse 'DST is a symlink'
[[ -d $dst && -d $state ]] || refuse 'DST and STATE must be directories that exist'

# All become physical paths that end in "/", so that containment is a matter of prefixes.
cd -P "$src"
src=${PWD%/}/
cd -P "$state"
state=${PWD%/}/
cd -P "$dst"
dst=${PWD%/}/
apart() { [[ $1 != "$2"* && $2 != "$1"* ]]; }
apart "$src" "$dst" || refuse 'SRC and DST overlap'
apart "$src" "$state" || refuse 'SRC and STATE overlap'
apart "$dst" "$state" || refuse 'DST and STATE overlap'

# A new directory at the same path can get the same inode, but has another time of birth.
identity="$(stat --format='%d %i %w' .) $dst"
marker=${state}syncer-destination
if [[ ! -f $marker || $(<"$marker") != "$identity" ]]; then
  held=$(find . -mindepth 1 -printf x -quit) || refuse 'DST cannot be listed'
  [[ -z $held ]] || refuse 'DST is not empty, and STATE does not show that this script filled it'
  printf '%s\n' "$identity" >"$marker.$$"
  mv -T "$marker.$$" "$marker"
fi

# Directories only: a file might be a hard link to one outside.
find . -xdev -type d ! -perm -u=rwx -exec chmod u+rwx {} \;
find . -xdev -mindepth 1 -delete
exec "$BASH" "${self%/*}/copier.sh" "$src" "$dst"
