#!/bin/bash
# The manual's table on the tuner is what the published runs give.
set -euo pipefail
cd "$(dirname "$0")/../.."
command -v jq >/dev/null || { echo "Skipped: jq is not installed."; exit 77; }
table=$(scripts/validate-tuner --table results/reference)
diff <(echo "$table") <(sed -n '/^| workload | target | advice | fresh/,/^$/{/./p}' docs/accuracy.md)
