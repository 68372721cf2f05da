#!/usr/bin/env bash
# backup.sh save SRC STATE NUMBER
# backup.sh restore STATE NUMBER DST
#
# save keeps a whole copy of the directory SRC in the directory STATE, under a decimal NUMBER.
# restore writes that copy into DST, an empty directory. Neither prints anything. The round trip
# keeps what copier.sh keeps, which must lie beside it.
#
# A backup is STATE/NUMBER/tree. It gets that name only once it is whole, so a save that fails or is
# killed harms no other, and can be run again. Nothing is ever deleted or overwritten: a NUMBER that
# is taken, or a DST that holds something, is refused with exit status 2.
#
# Defined on readable trees under PATH_MAX. Otherwise save exits non-zero and there is no backup.
set -euo pipefail
export LC_ALL=C
exec </dev/null

usage() { echo 'usage: backup.sh save SRC STATE NUMBER | restore STATE NUMBER DST' >&2; exit 2; }
refuse() { echo "backup.sh: $1" >&2; exit 2; }
[[ $# == 4 && $2 && $3 && $4 ]] || usage
self=$(readlink -f "$0")
copy() { "$BASH" "${self%/*}/copier.sh" "$1" "$2"; }

case $1 in
  save) src=$2 state=$3 number=$4 ;;
  restore) state=$2 number=$3 dst=$4 ;;
  *) usage ;;
esac
[[ $number =~ ^[0-9]+$ ]] || usage
[[ $state == /* ]] || state=$PWD/$state
[[ -d $state ]] || refuse 'STATE must be a directory that exists'
backup=$state/$number

if [[ $1 == restore ]]; then
  [[ -d $backup/tree ]] || refuse "there is no backup $number"
  copy "$backup/tree" "$dst"
  exit
fi

[[ ! -e $backup && ! -L $backup ]] || refuse "there is a backup $number already"
unfinished=$(mktemp -d "$state/unfinished.XXXXXX")
discard() {
  find "$unfinished" -type d ! -perm -u=rwx -exec chmod u+rwx {} \;
  find "$unfinished" -delete
}
trap discard EXIT
copy "$src" "$unfinished/tree"
mv -T "$unfinished" "$backup"
trap - EXIT
