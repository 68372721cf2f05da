#!/usr/bin/env bash
# mover.sh SRC DST
#
# Makes DST what the directory SRC was, removes SRC, and prints nothing. It keeps what copier.sh
# keeps, which must lie beside it. It always copies, so one device and two are alike, and it removes
# nothing until the copy is whole.
#
# DST may not exist or lie inside SRC, and SRC may not be a symlink. Such a call is refused with
# exit status 2.
#
# Defined on readable trees under PATH_MAX. Otherwise the exit is non-zero and SRC is as it was.
set -euo pipefail
export LC_ALL=C
exec </dev/null

[[ $# == 2 && $1 && $2 ]] || { echo 'usage: mover.sh SRC DST' >&2; exit 2; }
refuse() { echo "mover.sh: $1" >&2; exit 2; }
self=$(readlink -f "$0")

src=$1 dst=$2
[[ $src == /* ]] || src=$PWD/$src
while [[ $src == ?*/ ]]; do src=${src%/}; done
while [[ $dst == ?*/ ]]; do dst=${dst%/}; done
[[ ! -L $src ]] || refuse 'SRC is a symlink'
[[ ! -e $dst && ! -L $dst ]] || refuse 'DST exists'

"$BASH" "${self%/*}/copier.sh" "$src" "$dst"

cd -P "$src"
src=$PWD
cd /
# Directories only: a file might be a hard link to one outside.
find "$src" -xdev -type d ! -perm -u=rwx -exec chmod u+rwx {} \;
find "$src" -xdev -delete
