#!/bin/sh
# Packs all objects of the repository in the current folder into one pack. Unlike `git repack -d`,
# this deletes nothing before the name of the new pack is on the disk, and no pack that git has
# passed over for being damaged.
set -eu
packs=objects/pack

for pack in "$packs"/pack-*.pack; do
    if [ -e "${pack%.pack}.idx" ]; then
        git verify-pack "$pack"
    elif [ -e "$pack" ]; then
        git index-pack "$pack" >/dev/null
    fi
done

# A blob that no commit has may be one that the next is about to have.
new=$(git pack-objects --all --keep-unreachable --pack-loose-unreachable --delta-base-offset \
    --non-empty --threads=1 --window-memory=256m --quiet "$packs/pack" </dev/null)
[ -n "$new" ] || exit 0
sync "$packs/pack-$new.pack" "$packs/pack-$new.idx" "$packs"

# Packs go before their indexes: an index without a pack is ignored.
for file in "$packs"/pack-*.pack "$packs"/pack-*; do
    case $file in
    "$packs/pack-$new".*) ;;
    *) rm -f "$file" ;;
    esac
done
git prune-packed --quiet
