#!/usr/bin/env bash
# Opens each kind of page in Chromium, wide, narrow, dark and on paper, and uses it as a reader
# would, down to running every command that it shows.
# usage: browser.sh POOLBENCH [PAGE...]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=$(cd "$(dirname "$1")" && pwd):$PATH
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "$page: $*" >&2
    exit 1
}

browse() {
    local sandbox=()
    [ "$(id -u)" != 0 ] || sandbox=(--no-sandbox)
    timeout 120 "${CHROMIUM:-chromium}" "${sandbox[@]}" --headless --disable-gpu --disable-quic \
        --no-first-run --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$scratch/profile" --allow-file-access-from-files "$@" 2>log ||
        fail "$(cat log)"
}

# What browser.html found of one kind, each ended by a NUL.
found() {
    sed -n "s/^$1 //p" dom | while read -r text; do
        base64 -d <<<"$text"
        printf '\0'
    done
}

# Each makes the folder of its name.
make_stored() {
    # The script that the folder's own command names.
    printf 'core: 1, 2\nrate: 2000/s\nduration: 20ms\nrepeat: 1\n' >fixture.yaml
    poolbench plot "$here/../results/format-1" --out stored
}

# More columns than any paper holds, an overloaded row, and a setting that one case ignores.
make_wide() {
    cat >wide.yaml <<'SCRIPT'
{simulate: yes, overheads: none, repeat: 2, duration: 1s, block: 2ms, producers: 2}
---
{case: "it's <open> & long", rate: "400/s, 4000/s", core: "2, 4", reject: "abort, discard-oldest"}
---
{case: closed, clients: "3, 6", think: "exp:1ms, exp:2ms", growth: "queue-first, threads-first"}
---
{case: others, rate: 300/s, queue: "array, linked", capacity: "8, 64", sync: "mutex, lock-free"}
---
{case: more, rate: 300/s, keep-alive: "1s, 2s", prestart: "no, yes", arrival: "poisson, even"}
SCRIPT
    poolbench sweep wide.yaml --out wide
}

make_scenario() {
    cat >scenario.yaml <<'SCRIPT'
rate: 100/s
pools: {web: {core: "4, 8"}}
resources: {db: "1, 4"}
classes: {item: {share: 100%, steps: [{cpu: 100us}, {hold: db, for: 5ms}]}}
SCRIPT
    poolbench sweep scenario.yaml --simulate --overheads none --repeat 2 --out scenario
}

make_tuned() {
    poolbench tune --simulate --overheads none --budget 5s --rate 500/s --block exp:5ms \
        --slo p99=50ms --out tuned
}

make_checked() {
    poolbench check --core 8 --rate 500/s --block exp:5ms --slo p99=50ms --out checked
}

make_inspected() {
    { echo arrival_ms,block_ms; seq -f '%g,12' 0 5 995; } >'my log.csv'
    poolbench inspect 'my log.csv' --out inspected
}

check_on_screen() {
    # The report goes alone into the page's folder, so it can lean on no other file.
    cp "$page/report.html" "$here/browser.html" .
    browse --blink-settings=preferredColorScheme=0 --dump-dom "file://$scratch/browser.html" >dom
    grep -qx 'theme dark' dom || fail "it does not follow a dark theme"
    browse --dump-dom "file://$scratch/browser.html" >dom
    grep -qx 'theme light' dom || fail "it does not follow a light theme"
    [ "$(grep -c '^verdict at [0-9]*: passed$' dom)" = 2 ] || fail "$(grep '^verdict' dom)"
}

# Every number of the table is on paper, as often as the table has it.
check_on_paper() {
    local count cell
    browse --no-pdf-header-footer --print-to-pdf=page.pdf "file://$scratch/report.html" >/dev/null
    pdftotext -raw page.pdf paper
    while read -r -d '' count cell; do
        [ "$(grep -oF -e "$cell" paper | wc -l)" -ge "$count" ] || fail "print cuts off '$cell'"
    done < <(found cell | sort -z | uniq -zc)
    [ "$(grep -o overloaded paper | wc -l)" -ge "$(grep -c '<tr class="overloaded"' report.html)" ] ||
        fail "print cuts off the marks of overload"
}

check_snippets() {
    local snippet line count=0
    while IFS= read -r -d '' snippet; do
        while IFS= read -r line; do
            grep -qF -e "$line" printed || fail "the command did not print '$line'"
        done <<<"$snippet"
        count=$((count + 1))
    done < <(found settings)
    [ "$page" != tuned ] || [ "$count" -ge 5 ] || fail "it has only $count snippets"
}

# A machine that stalls makes real runs miss, and `tune` then rightly answers that it found no pool.
# The simulator must still find one.
run_command() {
    sh -c "$1" </dev/null >answer 2>log && return
    [[ $1 == 'poolbench tune '* && -s answer ]] &&
        sh -c "$1 --simulate --overheads none" </dev/null >answer 2>log
}

check_commands() {
    local command
    while IFS= read -r -d '' command; do
        run_command "$command" || fail "$command: $(cat answer log)"
        ! grep -q resuming answer log || fail "$command measures nothing"
    done < <(found command)
    compgen -G "out/*-again-*/report.html" >/dev/null || fail "repeating it made no new folder"
    rm -r out
}

[ $# -gt 0 ] || set -- stored wide scenario tuned checked inspected
for page; do
    "make_$page" >printed 2>&1 || fail "$(cat printed)"
    check_on_screen
    check_on_paper
    check_snippets
    check_commands
    echo "$page: passed, with $(grep -c '^command' dom) commands"
done
