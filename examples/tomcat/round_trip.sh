# shellcheck shell=bash
# The steps of a round trip: load a Tomcat, tune from the log, paste the advice, and load it again.
# They work on $service, a file of services/, and on server.xml in the current folder.

# shellcheck source=examples/tomcat/java.sh
. "$(dirname "${BASH_SOURCE[0]}")/java.sh"
install_missing "${tomcat_packages[@]}" jq
service=

# One JVM serves and one loads, each warm from run to run. Both end with their standard input, so
# neither outlives the script, however that ends.
start_jvms() {
    mkfifo serve.in serve.out load.in load.out
    "$tomcat_example/serve" - <serve.in >serve.out &
    serve_pid=$!
    "$tomcat_example/load" - <load.in >load.out &
    load_pid=$!
    exec {to_serve}>serve.in {from_serve}<serve.out {to_load}>load.in {from_load}<load.out
    rm serve.in serve.out load.in load.out
}

stop_jvms() {
    exec {to_serve}>&- {to_load}>&-
    wait "$serve_pid" "$load_pid"
}

# usage: restart_tomcat SLOWDOWN
restart_tomcat() {
    printf '%s\t%s\t%s\n' "$service" "$PWD/server.xml" "$1" >&"$to_serve"
    read -r -t 120 port <&"$from_serve"
}

# usage: send_load FLAG...      Prints the outcome.
send_load() {
    local IFS=$'\t' outcome
    printf '%s\t%s\t%s\n' "$service" "$port" "$*" >&"$to_load"
    read -r -t 120 outcome <&"$from_load" && echo "$outcome"
}

# A fresh server.xml with Tomcat's defaults, or with an Executor of these sizes.
# usage: configure [THREADS [QUEUE]]
configure() {
    cp "$tomcat_example/server.xml" server.xml
    [ $# -gt 0 ] || return 0
    local sizes="minSpareThreads=\"$1\" maxThreads=\"$1\"${2:+ maxQueueSize=\"$2\"}"
    sed -i "s|<Connector|<Executor name=\"web\" $sizes/>\n    & executor=\"web\"|" server.xml
}

warm_up() {
    cp "$tomcat_example/server.xml" .
    restart_tomcat 1
    send_load --rate 1000/s --duration "$1" >/dev/null
}

tomcat_cpu_ticks() {
    awk '{ print $14 + $15 }' "/proc/$serve_pid/stat"
}

# Leaves Tomcat's log in access.log.gz, the client's in client.jtl and its outcome in before.json.
# Sets cpus_busy.
# usage: capture RATE SECONDS SEED
capture() {
    rm -f logs/access.log
    restart_tomcat 1
    local before
    before=$(tomcat_cpu_ticks)
    send_load --rate "$1" --duration "$2s" --seed "$3" --log "$PWD/client.jtl" >before.json
    # shellcheck disable=SC2034 # for the caller
    cpus_busy=$(jq -n "($(tomcat_cpu_ticks) - $before) / $(getconf CLK_TCK) / $2")
    restart_tomcat 1 # writes out the rest of the access log
    gzip <logs/access.log >access.log.gz
}

# Puts the snippet, unchanged, in place of the elements that it says it replaces.
# usage: paste_advice ADVICE_JSON
paste_advice() {
    local replaced
    jq -er .paste.tomcat "$1" >snippet
    replaced=$(sed -n 's/.*<!-- replaces your \([A-Za-z]*\) .*/\1/p' snippet | paste -sd '|')
    sed -Ei -e '/<Service /r snippet' -e "/<($replaced) /d" server.xml
}

# A jq filter over an outcome, given $target_ms. As for tune, under 0.1% may be lost.
# shellcheck disable=SC2016,SC2034
meets_target='.completed > 0.999 * .offered and .latency_ns.p99 <= $target_ms * 1e6'
