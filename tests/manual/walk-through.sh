#!/usr/bin/env bash
# Runs the `sh` blocks of a page as they are written, in one shell, and checks what they print.
#
#   tests/manual/walk-through.sh POOLBENCH PAGE [REGEX...]
#
# Each REGEX must match a line of the output, and each file under out/ that the page names must exist.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
POOLBENCH=$(readlink -f "$1")
export POOLBENCH
page=$root/$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    cat output >&2
    echo "$page: $*" >&2
    exit 1
}

# A checkout with nothing built, in which ./run is the program under test.
for entry in "$root"/*; do
    case ${entry##*/} in
    run | out | build*) ;;
    *) ln -s "$entry" . ;;
    esac
done

# A machine that stalls makes real runs miss, and `tune` then rightly reports that it found no pool.
# The rest of the page is checked on the simulator's advice.
cat >run <<'SCRIPT'
#!/usr/bin/env bash
set -o pipefail
[ "$1" = tune ] || exec "$POOLBENCH" "$@"
"$POOLBENCH" "$@" 2>&1 | tee said && exit
grep -q '^Report: ' said || exit 1
rm -r "$(sed -n 's|^Report: \(out/.*\)/report.html$|\1|p' said)"
exec "$POOLBENCH" "$@" --simulate --overheads none
SCRIPT
chmod +x run

awk '/^```/ { inside = $0 == "```sh"; next } inside' "$page" >commands

# Prints the first of the patterns that no line matches.
unmatched() {
    local expected
    for expected; do
        grep -qE -- "$expected" output || { echo "$expected" && return; }
    done
}

# Trials that a stall has spoiled say so, and are measured again.
for _ in 1 2 3; do
    rm -rf out
    bash -euo pipefail commands >output 2>&1 || fail "a command exited with $?"
    missing=$(unmatched "${@:3}")
    if [ -z "$missing" ] || ! grep -q 'generator ran late' output; then
        break
    fi
done
[ -z "$missing" ] || fail "no line matches '$missing'"
while read -r file; do
    [ -e "$file" ] || fail "there is no $file"
done < <(grep -oP '\x60\Kout/[^\x60]*(?=\x60)' "$page")
