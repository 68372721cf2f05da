#!/usr/bin/env bash
# copier.sh SRC DST
#
# Makes DST a copy of the directory SRC, and prints nothing. It keeps names, types, contents,
# targets, all twelve permission bits, hard links, mtimes and, where the filesystem has them,
# extended attributes. Owners are not kept.
#
# DST either does not exist or is an empty directory. It may not be a symlink or lie inside SRC.
# Any other DST is refused with exit status 2, so nothing is ever deleted or overwritten.
#
# Defined on readable trees under PATH_MAX. Otherwise the exit is non-zero and the copy is incomplete.
set -euo pipefail
export LC_ALL=C
exec </dev/null

[[ $# == 2 && $1 && $2 ]] || { echo 'usage: copier.sh SRC DST' >&2; exit 2; }
refuse() { echo "copier.sh: $1" >&2; exit 2; }

src=$1 dst=$2
[[ $src == /* ]] || src=$PWD/$src
[[ $dst == /* ]] || dst=$PWD/$dst
while [[ $dst == ?*/ ]]; do dst=${dst%/}; done
[[ ! -L $dst ]] || refuse 'DST is a symlink'
[[ ! -e $dst || -d $dst ]] || refuse 'DST is not a directory'

# Both become physical paths that end in "/", so that containment is a matter of prefixes.
cd -P "$src"
src=${PWD%/}/
if [[ -e $dst ]]; then
  cd -P "$dst"
  dst=${PWD%/}/
else
  cd -P "${dst%/*}/"
  dst=${PWD%/}/${dst##*/}/
fi
[[ $dst != "$src"* && $src != "$dst"* ]] || refuse 'SRC and DST overlap'

if [[ -d $dst ]]; then
  held=$(find "$dst" -mindepth 1 -printf x -quit) || refuse 'DST cannot be listed'
  [[ -z $held ]] || refuse 'DST is not empty'
  [[ -w $dst ]] || chmod u+rwx "$dst"
else
  mkdir --mode=700 "$dst"
fi

cd "$src"
cp --archive --no-preserve=ownership --target-directory="$dst" .
