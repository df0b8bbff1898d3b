#!/usr/bin/env bash
# Fails if a source includes a header from a folder that it may not use.
#
#   tests/layers.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

harness="common workloads results"
settings="$harness bench/support bench/settings"
# A scenario's users know no settings.
scenario="$harness bench/support bench/scenario"
pools="$scenario bench/model bench/pools"
trial="$pools bench/trial"
sweep="$trial bench/verdict bench/settings bench/config bench/sweep plots"

# What each folder may use beside itself.
declare -A allowed=(
    [executor]=""
    [variants]="executor"
    [common]=""
    [workloads]="common"
    [results]="common"
    [plots]="common results"
    [bench/support]="$harness"
    [bench/settings]="$settings"
    [bench/config]="bench/support"
    [bench/scenario]="$settings"
    [bench/model]="$scenario executor"
    [bench/verdict]="$scenario bench/model"
    [bench/pools]="$pools examples"
    [bench/peers]="$pools"
    [bench/trial]="$trial"
    [bench/sweep]="$sweep"
    [bench/check]="$sweep"
    [bench/tune]="$sweep"
    [bench/explain]="$settings"
    [bench/inspect]="$harness plots"
    [bench/micro]="$settings executor variants"
    [bench/commands]="$sweep bench/check bench/tune bench/explain bench/inspect bench/micro"
)

layer='^(bench/)?[^/]+'

status=0
while IFS=: read -r file line included; do
    [[ $file =~ $layer ]]
    from=${BASH_REMATCH[0]}
    [[ $included =~ $layer ]]
    to=${BASH_REMATCH[0]}
    if [[ ! -v allowed[$from] ]]; then
        echo "$file: belongs to no layer" >&2
        status=1
    elif [[ " $from ${allowed[$from]} " != *" $to "* ]]; then
        echo "$file:$line: $from may not include $included" >&2
        status=1
    fi
done < <(grep -rnoP --include='*.[ch]' --include='*.cpp' '^#include "\K[^"]*/[^"]*' \
    executor variants common workloads results plots bench)
exit $status
