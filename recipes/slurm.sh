#!/usr/bin/env bash
# Usage: slurm.sh FOLDER SHARDS PATH... [OPTION...]
# Submits `riffle check PATH... [OPTION...]` as a Slurm job array, and a job that merges it into FOLDER/report.json. Run
# it again after a time limit or a lost node: each shard goes on from where it was. All nodes must see this folder.
# $RIFFLE names the program. Slurm's own SBATCH_PARTITION, SBATCH_TIMELIMIT and so on apply.
set -euo pipefail

# shellcheck source=recipes/common.sh
source "$(dirname "$0")/common.sh"

array=$(
  sbatch --parsable --array="1-$shards" --requeue --cpus-per-task="${CPUS:-${threads:-4}}" --output="$folder/%a.log" \
    /dev/stdin "$riffle" "$folder" "$shards" ${threads:+--threads "$threads"} "${options[@]}" <<'JOB'
#!/bin/sh
riffle=$1 folder=$2 shards=$3 shard=$SLURM_ARRAY_TASK_ID
shift 3
exec "$riffle" check "$@" --shard "$shard/$shards" --resume "$folder/$shard.resume" --json "$folder/$shard.json"
JOB
)

# `afterany`, since a shard that finds a violation exits with 1.
sbatch --dependency="afterany:${array%%;*}" --output="$folder/report.log" \
  /dev/stdin bash -c "$merge" <<'JOB'
#!/bin/sh
exec "$@"
JOB
