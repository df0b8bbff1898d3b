#!/bin/sh
# The published figures are, byte for byte, what the published records draw.
# usage: reference.sh POOLBENCH
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# gnuplot writes its version into every SVG.
drawn_by() {
    grep -rhoi 'gnuplot [0-9][0-9.]* patchlevel [0-9a-z]*' "$1" | sort -u
}

"$root/scripts/studies" figures "$1" "$scratch"
published=$(drawn_by "$root/plots/reference")
here=$(drawn_by "$scratch")
if [ -z "$published" ] || [ -z "$here" ]; then
    echo "There are no figures to compare." >&2
    exit 1
fi
if ! echo "$published" | grep -qxF "$here"; then
    echo "Skipped: the published figures were drawn by $published, and this is $here."
    exit 77
fi
diff -rq "$root/plots/reference" "$scratch" ||
    { echo "If the change is meant, redraw them with ./run figures." >&2; exit 1; }
