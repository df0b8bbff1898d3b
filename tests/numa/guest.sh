#!/bin/sh
# The first process of the guest that ./run boots; $1 is the layout, even or uneven.
# CPUs 0-1 are node 0 and CPUs 2-3 are node 1. Where a trial's threads and pages sit is read from
# /proc while it runs, so the proof does not rest on poolbench's own word, which is checked too.
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
failures=0

# usage: expect WHAT EXPECTED GOT
expect() {
    if [ "$2" = "$3" ]; then
        echo "ok: $1: $3"
    else
        echo "FAILED: $1: expected '$2', got '$3'"
        failures=$((failures + 1))
    fi
}

described() { poolbench machine --json | jq -rM "$1"; }

# The CPUs of each of the process's threads that is named $2.
cpus_of() {
    awk -v name="$2" '$1 == "Name:" { wanted = $2 == name }
        $1 == "Cpus_allowed_list:" && wanted { print $2 }' "$1"/task/*/status | sort | xargs
}

# For each working set of 4,096 pages: its policy, and the nodes that hold its pages. The kernel
# merges neighbours that have the same policy, so one mapping may hold several.
working_sets() {
    awk '{ pages = 0; nodes = ""
           for (i = 3; i <= NF; i++)
               if (split($i, count, "=") == 2 && count[1] ~ /^N[0-9]/) {
                   pages += count[2]; nodes = nodes "@" substr(count[1], 2) }
           for (; pages >= 4096; pages -= 4096) print $2 nodes }' "$1/numa_maps" | sort | xargs
}

# usage: observe SECONDS THREADS FLAG...
# Runs a trial, and sets `seen` to "producers' CPUs | workers' CPUs | working sets", or to nothing
# if it was over too soon. A thread has its name only once it is placed.
observe() {
    seconds=$1 threads=$2 seen=
    shift 2
    poolbench run --prestart yes --rate 50/s --warmup 0 --duration "${seconds}s" --repeat 1 \
        --memory 16MiB --time-limit 120s --json "$@" >/tmp/record 2>/tmp/messages &
    parent=$!
    while [ -z "$seen" ] && grep -qs '^State:.[^Z]' /proc/$parent/status; do
        usleep 100000
        grep -lsxE 'producer|worker' /proc/[0-9]*/task/*/comm | cut -d / -f 3 >/tmp/placed
        [ "$(wc -l </tmp/placed)" -ge "$threads" ] || continue
        read -r trial </tmp/placed
        kill -STOP "$trial"
        seen="$(cpus_of "/proc/$trial" producer) | $(cpus_of "/proc/$trial" worker)"
        seen="$seen | $(working_sets "/proc/$trial")"
        case $seen in " |"*) seen= ;; esac # the producers had ended
        kill -CONT "$trial"
    done
    wait $parent || seen="exit $?: $(cat /tmp/messages)"
}

# usage: places SEEN RECORDED FLAG...
places() {
    in_kernel=$1 in_record=$2
    shift 2
    for patience in 1 8 30; do
        observe $patience "$(echo "${in_kernel%|*}" | tr -d '|' | wc -w)" "$@"
        [ -z "$seen" ] || break
    done
    expect "$*" "$in_kernel" "$seen"
    expect "  as recorded" "$in_record" "$(jq -rM '.in_force |
        "\(.producer_cpus) | \(.worker_cpus) | \(.page_nodes) | \(.arenas // 0) arenas"' /tmp/record)"
}

status_of() {
    poolbench "$@" >/dev/null 2>&1
    echo $?
}

check_cgroup_limits() {
    group=/sys/fs/cgroup/box
    echo +cpu +cpuset >/sys/fs/cgroup/cgroup.subtree_control
    poolbench run --cpus 0.25 --clients 2 --cpu 1ms --duration 500ms --repeat 1 --json >/tmp/record 2>/dev/null
    expect "a quota is set, and throttles" "0.25 true" \
        "$(jq -rM '.in_force | "\(.quota_cpus) \(.throttled_periods > 0)"' /tmp/record)"
    expect "its cgroup is removed" "" "$(find /sys/fs/cgroup -name 'poolbench*')"

    mkdir $group
    echo 150000 >$group/cpu.max
    echo $$ >$group/cgroup.procs
    expect "usable CPUs under a quota" 1.5 "$(described .usable_cpus)"
    echo max >$group/cpu.max
    echo 2-3 >$group/cpuset.cpus
    expect "usable CPUs in a cpuset" "2 2-3" "$(described '"\(.usable_cpus) \(.cpu_list)"')"
    places "2-3 | 2-3 | bind:0@0" "2-3 | 2-3 | 0 | 1 arenas" --membind remote --core 1
    echo 1 >$group/cpuset.mems
    expect "remote memory outside the cpuset is refused" 2 "$(status_of run --membind remote)"
}

check_even() {
    expect "topology" "2 4 false" "$(described '"\(.numa_nodes) \(.usable_cpus) \(.synthetic)"')"
    places "0 | 1 | bind:0@0" "0 | 1 | 0 | 1 arenas" --pin compact --membind local --cpus 2 --core 1
    places "0 | 1 | bind:1@1" "0 | 1 | 1 | 1 arenas" --pin compact --membind remote --cpus 2 --core 1
    places "0 | 1 2 | bind:0@0 bind:1@1" "0 | 1-2 | 0-1 | 2 arenas" \
        --pin compact --membind local --core 2
    places "0 2 | 1 3 | interleave:0-1@0@1" "0,2 | 1,3 | 0-1 | 1 arenas" \
        --pin scatter --membind interleave --producers 2 --core 2
    places "0-1 2-3 | 0-1 0-1 2-3 2-3 | bind:0@0 bind:1@1" "0-3 | 0-3 | 0-1 | 2 arenas" \
        --pool numa --pin node --membind local --producers 2 --core 4
    expect "a worker empties its node's shard, then steals" 11110000 "$(shards node)"
    expect "without shards it takes tasks in order" 00001111 "$(shards none)"
    check_cgroup_limits
}

# Node 1 has no memory and node 2 no CPUs.
check_uneven() {
    expect "topology" '[["0-1",true],["2-3",false],["",true]]' \
        "$(described '.nodes | sort_by(.id) | map([.cpus, .memory_bytes > 0]) | tojson')"
    places "0-1 | 0-1 2-3 | bind:0@0 bind:0@0" "0-1 | 0-3 | 0 | 2 arenas" --membind local --core 2
    places "0-1 | 0-1 2-3 | bind:2@2 bind:2@2" "0-1 | 0-3 | 2 | 2 arenas" --membind remote --core 2
    places "0 | 2 | interleave:0,2@0@2" "0 | 2 | 0,2 | 1 arenas" \
        --pin scatter --membind interleave --core 1
    expect "a node without memory has its shard" 11110000 "$(shards node)"
}

"check_$1" && [ $failures = 0 ] && echo "PASSED $1"
poweroff -f
