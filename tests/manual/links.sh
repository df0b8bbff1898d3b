#!/usr/bin/env bash
# Fails if a page links to a file or a heading that is not there, if a source names a page that is
# not there, or if the README does not lead to a page.
#
#   tests/manual/links.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/../..}"
status=0

broken() {
    echo "$*" >&2
    status=1
}

prose() {
    awk '/^```/ { code = !code; next } !code' "$1"
}

# As GitHub makes them from headings.
anchors() {
    prose "$1" | sed -nE 's/^#+ +//p' | LC_ALL=C sed -E 's/.*/\L&/; s/[^a-z0-9 _-]//g; s/ /-/g'
}

# Usage: check SOURCE FILE[#ANCHOR]
check() {
    local file=${2%%#*}
    if [ ! -e "$file" ]; then
        broken "$1: there is no $file"
    elif [[ $2 == *#* ]] && ! grep -qxF -- "${2#*#}" <<<"$(anchors "$file")"; then
        broken "$1: $file has no heading #${2#*#}"
    fi
}

for page in ./*.md docs/*.md; do
    while read -r target; do
        case $target in
        *://*) ;;
        \#*) check "$page" "$page$target" ;;
        *) check "$page" "${page%/*}/$target" ;;
        esac
    done < <(prose "$page" | grep -oP '\]\(\K[^)]+')
done

while IFS=: read -r source target; do
    check "$source" "$target"
done < <(grep -rIoE 'docs/[a-z-]+\.md(#[a-z0-9-]+)?' run .ci bench common examples executor \
    packaging plots results scripts tests variants workloads)

for page in docs/*.md; do
    grep -qF "($page" README.md || broken "README.md does not link to $page"
done
exit "$status"
