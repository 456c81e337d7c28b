#!/usr/bin/env bash
# Sourced by the recipes beside it. Takes FOLDER and SHARDS off the arguments, sets $folder, $shards, $riffle and the
# shards' $reports, and removes the reports of an earlier attempt.

if (($# < 3)); then
  sed -n '2,5s/^# //p' "$0" >&2
  exit 2
fi
folder=$1
shards=$2
shift 2
# shellcheck disable=SC2034
riffle=${RIFFLE:-riffle}

mkdir -p "$folder"
reports=()
for ((shard = 1; shard <= shards; shard++)); do
  reports+=("$folder/$shard.json")
done
rm -f "${reports[@]}" "$folder/report.json"
