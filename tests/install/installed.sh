# shellcheck shell=bash disable=SC2154
# Uses the poolbench under a prefix as a newcomer would. Its source and build must be gone by then.

as_ordinary_user() {
    local drop=()
    [ "$(id -u)" -ne 0 ] || drop=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    "${drop[@]}" env --ignore-environment --chdir="$scratch/home" HOME="$scratch/home" \
        PATH="$prefix/bin:/usr/bin:/bin" "$@"
}

expect_output() {
    local expected=$1
    shift
    quietly as_ordinary_user "$@"
    grep -q -e "$expected" "$scratch/log" || fail "$* did not print '$expected'"
}

# The last word is the one being completed.
expect_completion() {
    local expected=$1 COMP_WORDS=(poolbench "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    # shellcheck source=/dev/null
    . "$prefix/share/bash-completion/completions/poolbench.bash"
    _poolbench
    [ "${COMPREPLY[*]}" = "$expected" ] || fail "'${COMP_WORDS[*]}' completes to '${COMPREPLY[*]}'"
}

check_installed() {
    local prefix=$1 file
    install -d -m 777 "$scratch/home"

    expect_output "^poolbench [0-9]" poolbench --version
    expect_output "$prefix/.*libtpe" ldd "$prefix/bin/poolbench"
    quietly as_ordinary_user poolbench sweep quick --out results \
        --core 1 --capacity 16 --counts cas --repeat 2 --duration 20ms
    for file in "$scratch"/home/results/{trials.jsonl,summary.csv,report.html,plots/*.svg}; do
        [ -s "$file" ] || fail "the sweep did not write $file"
    done
    passed "the quick sweep, cut short"

    # Each task of the run gets a new thread, so none queues however slow the machine is.
    expect_output '"confirmed": true' poolbench tune --block 2ms --rate 500/s --slo p50=60s \
        --core 200 --duration 200ms --warmup 0 --repeat 1 --budget 1h --json
    passed "a tuning"

    expect_output "allocations=" poolbench micro --benchmark_filter=count_read/cas \
        --benchmark_min_time=0.001
    [ -s "$prefix/share/poolbench/micro/JdkMicro.java" ] || fail "the JDK's side of micro is missing"
    passed "micro"

    expect_output "--keep-alive TIME" man --warnings poolbench
    ! grep "warning:" "$scratch/log" || fail "the man page has faults"
    grep -q -e "--benchmark_filter" "$scratch/log" || fail "the man page lacks a command's flags"
    expect_completion sweep swe
    expect_completion --keep-alive run --kee
    expect_completion "" machine --kee
    expect_completion "faithful fast" run --pool fa
    expect_completion linked run --queue = lin
    expect_completion unbounded run --capacity ""
    passed "the man page and completion"
}
