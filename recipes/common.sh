#!/usr/bin/env bash
# Sourced by the recipes beside it. Sets $folder, $shards and $riffle; $options, the arguments of each shard; $threads,
# if --threads is given; and $merge, the command line for bash that joins the shards and writes the reports.
# shellcheck disable=SC2034

if (($# < 3)); then
  sed -n '2,5s/^# //p' "$0" >&2
  exit 2
fi
folder=$1
shards=$2
shift 2
riffle=${RIFFLE:-riffle}

refuse() {
  echo "error: $1" >&2
  exit 2
}

# A shard knows only its part, so whatever reports a verdict is left to the merge.
options=()
for_merge=()
outputs=("$folder/report.json")
threads=
own_json=
while (($# > 0)); do
  option=${1%%=*}
  case $option in
    --json | --junit | --html | --trace-dir | --threads)
      if [[ $1 == *=* ]]; then
        value=${1#*=}
      else
        (($# > 1)) || refuse "$option needs a value"
        shift
        value=$1
      fi
      if [[ $option == --threads ]]; then
        threads=$value
      else
        for_merge+=("$option" "$value")
        outputs+=("$value")
      fi
      [[ $option != --html ]] || options+=(--witnesses)
      [[ $option != --json ]] || own_json=yes
      ;;
    --github | --show-all | --verbose) for_merge+=("$1") ;;
    --shard | --resume) refuse "$option is set by this script" ;;
    --certificate) refuse "a sweep in shards cannot write a certificate" ;;
    *) options+=("$1") ;;
  esac
  shift
done

mkdir -p "$folder"
reports=()
for ((shard = 1; shard <= shards; shard++)); do
  reports+=("$folder/$shard.json")
done

# If this attempt fails, no report of an earlier one may pass for its result. Other files are not ours to remove.
for file in "${reports[@]}" "${outputs[@]}"; do
  if [[ -f $file && $file != /dev/* ]] &&
    grep -qE '"exit_code":|<testsuites name="riffle"|name="generator" content="Riffle' <(head -n 8 -- "$file"); then
    : >"$file"
    [[ -L $file ]] || rm -- "$file"
  fi
done

# A merge writes one JSON report, so a second takes another.
printf -v merge '%q ' "$riffle" merge "${reports[@]}"
printf -v kept '%q ' --json "$folder/report.json"
[[ -z $own_json ]] || kept="$kept >/dev/null; $merge"
merge+=$kept
((${#for_merge[@]} == 0)) || merge+=$(printf '%q ' "${for_merge[@]}")
