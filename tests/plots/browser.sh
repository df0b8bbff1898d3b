#!/bin/sh
# Opens a report in Chromium, wide and narrow, and uses it as a reader would.
# usage: browser.sh POOLBENCH
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" plot "$here/../results/format-1" --out "$scratch/results" >/dev/null
# The report goes alone into the page's folder, so it can lean on no other file.
cp "$scratch/results/report.html" "$here/browser.html" "$scratch"

set --
[ "$(id -u)" != 0 ] || set -- --no-sandbox
timeout 120 "${CHROMIUM:-chromium}" "$@" --headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --user-data-dir="$scratch/profile" --allow-file-access-from-files \
    --dump-dom "file://$scratch/browser.html" >"$scratch/page" 2>"$scratch/log" ||
    { cat "$scratch/log" >&2; exit 1; }
grep '^verdict' "$scratch/page"
[ "$(grep -c '^verdict at [0-9]*: passed$' "$scratch/page")" = 2 ]
