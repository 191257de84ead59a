#!/bin/sh
# Written by `ibweave linktest plan`. Runs the flows of plan.csv, and collects their rates in results.txt.
# shellcheck disable=SC2317,SC2034,SC2154 # the parts share functions and variables
set -u

#quote agent.sh
#quote plan.awk
#quote results.awk
#quote ends.awk
#quote judge.awk
#quote probes.awk

#include options.sh

#include sessions.sh

#include slurm.sh

#include lid_probe.sh

say() { printf '%s\n' "$1" >&2; }
show() { printf '%s\n' "$*"; }
awk() { LC_ALL=C command awk "$@"; }

# FIRST LAST FILE
lines() { awk -v first="$1" -v last="$2" 'NR > last { exit } NR >= first' "$3"; }

# FILE: the hosts of those of its flows that can be run, each once.
hosts_of() {
  awk -v other_lids="$other_lids" 'FILENAME == ARGV[1] { refused[$1]; next }
    $4 == "-" || $8 == "-" || ($4 in refused) || ($8 in refused) || ($12 > 0 && other_lids == "fail") { next }
    !seen[$4]++ { print $4 }
    !seen[$8]++ { print $8 }' "$work/refused" "$1"
}

show_batch() {
  while read -r name; do with_launcher show "$name"; done <"$batch/sessions"
  cat "$batch/hosts" >"$batch/present"
  list_ends | awk -v flags="$flags" -v numa="$numa" '{
    printf "  %s: ib_write_bw -d %s -i %s %s", $1, ($4 == "-" ? "<" $6 ">" : $4), $5, flags
    for (i = 7; i <= NF; i++) printf " %s", $i
    print (numa == "-" ? "" : "  # on NUMA node " numa)
  }'
}

# FILE: appends the verdicts.
judge_batch() {
  awk '{ print $1, "refused" }' "$work/refused" >>"$batch/reports"
  awk -v tries="$tries" -v other_lids="$other_lids" -v round="$round" -v quiet="$quiet" \
    -v one_step="$one_step" "$judge_awk" "$batch/reports" "$batch/flows" >"$batch/verdicts" ||
    die "cannot write in $work or logs"
  cat "$batch/verdicts" >>"$1" || die "cannot write $1"
}

pause() {
  sleep "$1" >/dev/null 2>&1 9>&- &
  wait $!
}

# FIRST LAST FILE: runs a batch of these lines of $work/todo. Verdicts are kept only from a whole batch, so that
# an interruption never passes for a bad cable.
run_batch() {
  batches=$((batches + 1))
  batch=$work/$batches
  mkdir "$batch" || exit 2
  lines "$1" "$2" "$work/todo" >"$batch/flows"
  hosts_of "$batch/flows" >"$batch/hosts"
  if [ -n "$one_step" ] && [ -s "$batch/hosts" ]; then echo step; else cat "$batch/hosts"; fi >"$batch/sessions"
  : >"$batch/reports"
  if [ -n "$dry_run" ]; then
    show_batch
  else
    [ ! -s "$batch/hosts" ] || run_sessions
    [ "$launcher" = ssh ] || [ ! -s "$batch/hosts" ] || find_refused_hosts
    if has_strays; then take_a_step_for_each_host; else judge_batch "$3"; fi
    # A flow that has lost both its hosts may still be sending, and would slow the next over its links.
    [ ! -e "$batch/orphans" ] || pause $((limit + connect_seconds))
  fi
  rm -rf "$batch"
}

# FILE: runs the flows of $work/todo until each has a verdict in the file.
run_todo() {
  while [ -s "$work/todo" ]; do
    : >"$work/again"
    first=1 last=$(($(wc -l <"$work/todo")))
    while [ $first -le $last ]; do
      [ -z "$halted" ] || return
      next=$((first + parallel))
      run_batch $first $((next - 1)) "$1"
      first=$next
    done
    mv "$work/again" "$work/todo" || exit 2
    [ ! -s "$work/todo" ] || [ -n "$halted" ] || { echo "# again: $(($(wc -l <"$work/todo"))) of the flows" && pause 2; }
  done
}

# Sets `format` and `round`, and lists that round's results in $work/results.
read_results() {
  if [ -e results.txt ]; then awk "$results_awk" results.txt; else echo 1 1; fi >"$work/results" || exit 2
  read -r format round <"$work/results"
}

# "missing", "failed" or "both": the plan's flows that have no result in this round, or a rate of 0.
flows_that_are() {
  awk -v kind="$1" 'FILENAME == ARGV[1] { if (FNR > 1) rate[$1, $2, $3] = $4; next }
    (($1, $2, $3) in rate) ? kind != "missing" && rate[$1, $2, $3] + 0 <= 0 : kind != "failed"' \
    "$work/results" "$work/plan"
}

record() { echo "$1" >>results.txt || die "cannot write results.txt"; }

# The kernel frees the lock however this shell ends, so whatever may outlive the shell must close descriptor 9.
lock_folder() {
  true >>.run.lock || die "cannot write in $PWD"
  exec 9>>.run.lock
  flock -n 9 2>/dev/null
  case $? in
    0) ;;
    1) die "another run.sh is running in $PWD; wait for it, or stop it" ;;
    *) say "flock is missing, or cannot lock in $PWD; make sure that no other run.sh runs there" ;;
  esac
}

open_results() {
  mkdir -p logs || exit 2
  if [ -s results.txt ] && [ -n "$(tail -c 1 results.txt)" ]; then
    die "results.txt:$(($(wc -l <results.txt) + 1)): the line has no end, so it may be cut short; end it or remove it"
  fi
  [ "$format" = 2 ] || record '# ibweave linktest results, format 2
# STAGE FROM-LID TO-LID GB/S'
}

run_round() {
  : >"$work/refused"
  [ "$launcher" = ssh ] || [ -n "$dry_run" ] || refuse_hosts_outside_job
  if [ -n "$retry" ]; then flows_that_are both; else flows_that_are missing; fi >"$work/pending"
  probe_other_lids
  stages=$(awk '!seen[$1]++ { print $1 }' "$work/pending")
  for stage in $stages; do
    [ -z "$halted" ] || return
    echo "# stage $stage"
    awk -v stage="$stage" '$1 == stage { print $0, 0, 0 }' "$work/pending" >"$work/todo"
    run_todo results.txt
  done
}

# Adds the round to the totals, and says whether another is due.
close_round() {
  read_results
  lacking=$(($(flows_that_are missing | wc -l)))
  unmeasured=$((unmeasured + lacking)) failed=$((failed + $(flows_that_are failed | wc -l)))
  [ -n "$rounds$soak" ] && [ -z "$halted" ] && [ "$round" -lt "${rounds:-$((round + 1))}" ] || return 1
  [ -z "$soak" ] || [ $(($(date +%s) - began)) -lt "$soak" ] || return 1
  [ $lacking -lt $(($(wc -l <"$work/plan"))) ] || { halted="round $round measured no flow" && false; }
}

sum_up() {
  [ -z "$halted" ] || say "stopped early: $halted"
  [ ! -s "$work/unbound" ] || say "not bound, since the adapter has no NUMA node: $(lines 1 1 "$work/unbound"), for one"
  [ ! -s "$work/renamed" ] ||
    say "went by the GUID where plan.csv names another device: $(lines 1 1 "$work/renamed"), for one"
  [ $failed = 0 ] || say "flows that failed: $failed; --retry-failed runs them again"
  [ $unmeasured = 0 ] || say "flows left unmeasured: $unmeasured; a new run tries those of the last round again"
  echo "Next: ibweave linktest locate FABRIC TABLES $PWD/plan.txt $PWD/results.txt"
}

interrupt() {
  trap '' INT TERM HUP
  say 'interrupted; run it again to go on'
  exit 130
}

clean_up() {
  close_events
  [ "${sessions:-0}" -le "${gone:-0}" ] || wait
  rm -rf "$work"
}

CDPATH='' cd -- "$(dirname -- "$0")" || exit 2
[ -r plan.csv ] || die "there is no plan.csv beside this script; write one with ibweave linktest plan"
flags="-D $seconds -F --report_gbits$extra_flags"
batches=0 ticker='' halted='' other_lids='' quiet='' unmeasured=0 failed=0
work=$(mktemp -d) || exit 2
batch=$work/0
export work batch # for awk, whose -v would undo backslashes
trap clean_up EXIT
trap interrupt INT TERM HUP
awk "$plan_awk" plan.csv >"$work/plan" || exit 2
nameless=$(awk '$4 == "-" || $8 == "-" { count++ } END { print count + 0 }' "$work/plan")
[ "$nameless" = 0 ] || say "flows left out for want of a host name in plan.csv: $nameless"
[ -n "$dry_run" ] || lock_folder
read_results
if [ -n "$dry_run" ]; then
  run_round
  [ -z "$rounds$soak" ] || echo '# and the whole plan again in each further round'
  exit $((nameless > 0))
fi

for tool in $launcher timeout mkfifo date; do command -v "$tool" >/dev/null || die "$tool is not on PATH"; done
open_results
open_events
began=$(date +%s)
run_round
while close_round; do
  record "# round $((round + 1))"
  read_results
  echo "# round $round"
  run_round
done
sum_up
exit $((failed + unmeasured > 0))
