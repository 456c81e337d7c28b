#!/usr/bin/env bash
# Usage: parallel.sh FOLDER SHARDS PATH... [OPTION...]
# Runs `riffle check PATH... [OPTION...]` in shards under GNU Parallel, and merges them into FOLDER/report.json. A worker
# that dies is started again and goes on from where it was, and so does the whole script if you run it again.
# $RIFFLE names the program. $PARALLEL holds further options for GNU Parallel, such as "--jobs 4".
set -euo pipefail

# shellcheck source=recipes/common.sh
source "$(dirname "$0")/common.sh"

# Exit code 1 is a result, which the merge will show. Anything else is worth another try.
worker() {
  local riffle=$1 folder=$2 shards=$3 shard=$4
  shift 4
  "$riffle" check "$@" --shard "$shard/$shards" \
    --resume "$folder/$shard.resume" --json "$folder/$shard.json" >"$folder/$shard.log" || (($? == 1))
}
export -f worker

# The arguments travel in the environment, where GNU Parallel does not look for its own {} and :::.
printf -v before '%q ' "$riffle" "$folder" "$shards"
printf -v after '%q ' --threads "${threads:-1}" "${options[@]}"
export before after
# shellcheck disable=SC2016
seq "$shards" | PARALLEL_SHELL=$BASH parallel --retries 3 --joblog "$folder/jobs.log" 'eval "worker $before {} $after"' ||
  echo "Some shards did not finish: see $folder/jobs.log" >&2

exec "$BASH" -c "$merge"
