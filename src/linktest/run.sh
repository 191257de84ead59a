#!/bin/sh
# Written by `ibweave linktest plan`. Runs the flows of plan.csv, and collects their rates in results.txt.
set -u

usage() {
  cat <<'END'
usage: run.sh [OPTION]...
Runs the flows of plan.csv with ib_write_bw, stage by stage, and appends their Gb/s to results.txt; both lie beside
this script. Flows that have a result are passed over, so after an interruption just run it again.

  --srun           start programs with srun, inside an allocation, instead of ssh
  --dry-run        print the commands, and run nothing
  --seconds N      how long each flow sends (5)
  --timeout N      seconds after which a program is stopped (--seconds + 30)
  --parallel N     the most flows at a time (128)
  --retry-failed   run again the flows whose result is 0

Exits 0 if every flow has a rate, 1 if some failed or could not be run, 2 for bad arguments or files.
END
}

die() {
  printf 'error: %s\n' "$1" >&2
  exit 2
}

launcher=ssh dry_run='' retry='' seconds=5 limit='' parallel=128
while [ $# -gt 0 ]; do
  case $1 in
    --srun) launcher=srun ;;
    --dry-run) dry_run=1 ;;
    --retry-failed) retry=1 ;;
    --seconds | --timeout | --parallel)
      case ${2-} in '' | 0* | *[!0-9]* | ??????*) die "$1 needs a whole number from 1 to 99999" ;; esac
      case $1 in --seconds) seconds=$2 ;; --timeout) limit=$2 ;; *) parallel=$2 ;; esac
      shift
      ;;
    -h | --help) usage && exit 0 ;;
    *) die "unknown argument $1; see --help" ;;
  esac
  shift
done
limit=${limit:-$((seconds + 30))}
[ "$limit" -gt "$seconds" ] || die "every flow would time out; make --timeout longer than --seconds"

CDPATH='' cd -- "$(dirname -- "$0")" || exit 2
[ -r plan.csv ] || die "there is no plan.csv beside this script; write one with ibweave linktest plan"

# Prints the flows that are still to run, with blanks between the cells and - for an empty one. The file may have been
# edited, and its cells end up in commands, so each is checked here.
pending() {
  LC_ALL=C awk -F, -v retry="$retry" '
    function refuse(why) {
      printf "error: plan.csv:%d: %s; correct it, or write the plan again\n", NR, why | "cat >&2"
      exit 2
    }
    BEGIN {
      while ((getline row < "results.txt") > 0)
        if (split(row, cell, " ") == 4) finished[cell[1], cell[2], cell[3]] = !retry || cell[4] > 0
    }
    { sub(/\r$/, "") }
    NR == 1 || $0 == "" { next }
    NF != 15 { refuse("the row does not have 15 cells") }
    {
      row = ""
      for (i = 1; i < NF; i++) {
        if (i == 4 || i == 5 || i == 8 || i == 9) fits = $i ~ /^([A-Za-z0-9][A-Za-z0-9._-]*)?$/
        else if (i == 7 || i == 11) fits = $i ~ /^0x[0-9a-f]+$/
        else fits = $i ~ /^[0-9]+$/
        if (!fits) refuse("cell " i " is not a plain name or number")
        row = row ($i == "" ? "-" : $i) " "
      }
      if (!finished[$1, $2, $3]) print row (18515 + NR % 10000)
    }' plan.csv
}

# The command for one end of a flow: DEVICE PORT GUID SL [MORE]. Without a device name, the host looks for the GUID.
# Its own time limit ends the program even if the connection is lost.
# shellcheck disable=SC2016 # the host expands these
program() {
  device="-d $1"
  if [ "$1" = - ]; then
    device='$d'
    printf 'd=; for f in ${SYSFS_PATH:-/sys}/class/infiniband/*/node_guid; do [ -r $f ] || continue; d=${d:-none}; '
    printf '[ 0x$(tr -d : <$f) = %s ] && f=${f%%/*} && d="-d ${f##*/}"; done; ' "$3"
    printf '[ "$d" = none ] && echo no adapter here has GUID %s && exit 1; ' "$3"
  fi
  printf 'exec timeout -k 2 %s ib_write_bw %s -i %s -S %s -p %s -D %s -F --report_gbits%s' \
    "$limit" "$device" "$2" "$4" "$tcp_port" "$seconds" "${5:+ $5}"
}

# HOST COMMAND LOG: starts the command in the background. It holds no single quote.
start() {
  log=$3
  if [ $launcher = ssh ]; then
    set -- ssh -n -o BatchMode=yes -o ConnectTimeout=10 "$1" "sh -c '$2'"
  else
    set -- srun --nodes=1 --ntasks=1 --overlap --nodelist="$1" sh -c "$2"
  fi
  if [ -n "$dry_run" ]; then
    printf '%s\n' "$*"
  else
    timeout -k 2 $((limit + 10)) "$@" </dev/null >"$log" 2>&1 &
  fi
}

# The average in the row below "#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]".
rate_in() {
  awk '/BW average\[Gb\/sec\]/ { below = 1; next } below && $1 ~ /^[0-9]+$/ && $4 ~ /^[0-9.]+$/ { print $4; exit }' "$1"
}

# Runs the flow that the main loop has read, in a subshell. The client may come before its server listens.
run_flow() {
  name=logs/$stage-$from_lid-$to_lid server='' client='' dlid=''
  trap 'kill $server $client 2>/dev/null; exit 1' TERM
  [ "$lid_offset" = 0 ] || dlid="--dlid $to_lid "
  sender=$(program "$from_device" "$from_port" "$from_guid" "$sl" "$dlid$to_host")
  start "$to_host" "$(program "$to_device" "$to_port" "$to_guid" "$return_sl")" "$name.server"
  if [ -n "$dry_run" ]; then
    start "$from_host" "$sender" ''
    return
  fi
  server=$!
  for pause in 1 1 2 4 8; do
    sleep $pause
    start "$from_host" "$sender" "$name.client"
    client=$!
    wait $client
    client=''
    if ! grep -q "Couldn't connect to" "$name.client" || ! kill -0 $server 2>/dev/null; then break; fi
  done
  rate=$(rate_in "$name.client")
  if [ -n "$rate" ]; then
    wait $server
    rm -f "$name.server" "$name.client"
  else
    kill $server 2>/dev/null
    printf 'failed: %s to %s; see %s.*\n' "$from_host" "$to_host" "$name" >&2
  fi
  echo "$stage $from_lid $to_lid ${rate:-0}" >"$work/$stage-$from_lid-$to_lid.rate"
}

# Rates are kept only from a whole batch, so that an interruption never passes for a bad cable.
finish_batch() {
  wait
  [ $running = 0 ] || [ -n "$dry_run" ] || cat "$work"/*.rate >>results.txt || die "cannot write results.txt"
  rm -f "$work"/*.rate
  jobs='' running=0
}

# shellcheck disable=SC2317 # a trap calls it
interrupt() {
  # shellcheck disable=SC2086 # a list of numbers
  [ -z "$jobs" ] || kill $jobs 2>/dev/null
  wait
  echo 'interrupted; run it again to go on' >&2
  exit 130
}

jobs='' running=0 current='' nameless=0
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap interrupt INT TERM HUP
pending >"$work/flows" || exit 2
if [ -z "$dry_run" ]; then
  for tool in $launcher timeout; do command -v "$tool" >/dev/null || die "$tool is not on PATH"; done
  mkdir -p logs || exit 2
  [ -s results.txt ] || echo '# STAGE FROM-LID TO-LID GB/S' >results.txt || exit 2
fi

while read -r stage from_lid to_lid from_host from_device from_port from_guid to_host to_device to_port to_guid \
  lid_offset sl return_sl tcp_port; do
  if [ "$from_host" = - ] || [ "$to_host" = - ]; then
    nameless=$((nameless + 1))
    continue
  fi
  if [ "$stage" != "$current" ] || [ $running -ge "$parallel" ]; then finish_batch; fi
  [ "$stage" = "$current" ] || echo "# stage $stage"
  current=$stage
  if [ -n "$dry_run" ]; then
    (run_flow)
  else
    run_flow &
    jobs="$jobs $!" running=$((running + 1))
  fi
done <"$work/flows"
finish_batch

[ $nameless = 0 ] || echo "flows left out for want of a host name in plan.csv: $nameless" >&2
[ -z "$dry_run" ] || exit $((nameless > 0))
retry=1
failed=$(($(pending | wc -l) - nameless))
[ $failed = 0 ] || echo "flows that failed: $failed; --retry-failed runs them again" >&2
echo "Next: ibweave linktest locate FABRIC TABLES $PWD/plan.txt $PWD/results.txt"
exit $((failed + nameless > 0))
