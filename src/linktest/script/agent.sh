#!/bin/sh
# The part that runs on a host, as the one login or task that it gets for a batch. $1 is the host's name, if not Slurm's.
#
# It says hello, reads the ends of flows up to "go", runs its own, and says "sent" when its clients have ended. It then
# waits for "stop". If the input ends sooner, the connection is lost: nothing may go on sending, or pass for a result.
host=${1:-${SLURMD_NODENAME:-(nameless)}}
adapters=${SYSFS_PATH:-/sys}/class/infiniband

# The last word shows that the line is whole.
say() { printf '%s\n' "@ibweave $host $* ."; }

# FILE GUID: whether a node GUID, or the lower half of a GID, is this one of 16 digits.
holds_guid() {
  [ -r "$1" ] || return 1
  case $(tr -d : <"$1") in *"$2") ;; *) false ;; esac
}

# Sets `found` and `found_port` from $guid, which is the adapter's or, in captures of iblinkinfo, the port's. An adapter
# may share its GUID with its first port, so another port's GUID is the last resort. Of devices that share it, the
# plan's comes first.
find_by_guid() {
  for file in "$adapters/$device/ports/$port/gids/0" "$adapters/$device/node_guid" \
    "$adapters"/*/ports/"$port"/gids/0 "$adapters"/*/node_guid "$adapters"/*/ports/*/gids/0; do
    holds_guid "$file" "$digits" || continue
    found=${file#"$adapters"/} found_port=$port
    case $found in */gids/0) found_port=${found#*/ports/} ;; esac
    found=${found%%/*} found_port=${found_port%%/*}
    return
  done
}

# Sets `device` and `port`. Descriptions go stale, so a name counts only where the GUID cannot: if sysfs shows no
# adapters, or if the GUID is made up, and so has no vendor in its first six digits. With neither, perftest chooses.
choose_device() {
  found='' named=${device#-} digits=${guid#0x}
  while [ ${#digits} -lt 16 ]; do digits=0$digits; done
  find_by_guid
  if [ -n "$found" ]; then
    device=$found port=$found_port
    return
  fi
  device=$named
  case $digits in 000000*) [ -z "$named" ] || return 0 ;; esac
  set -- "$adapters"/*
  [ -e "$1" ] || return 0
  echo "no adapter or port here has GUID $guid; if one was replaced, capture the fabric again"
  false
}

# Sets `binder` or `binding`. A perftest that knows --numa_node binds itself, which would undo numactl's work.
choose_binding() {
  binder='' binding='' node=$numa
  [ "$numa" != - ] || return 0
  if [ "$numa" = auto ]; then
    read -r node <"$adapters/$device/device/numa_node" || return 1
    [ "$node" != -1 ] || { say unbound && return; }
  fi
  if ib_write_bw --help 2>&1 | grep -q -e --numa_node; then
    binding=--numa_node=$node
  else
    binder="numactl --cpunodebind=$node --membind=$node"
    $binder sh -c :
  fi
}

# SECONDS: runs perftest. A program that is killed loses the output that it has buffered.
run_perftest() {
  : >"$log.began"
  # shellcheck disable=SC2086 # lists of plain words
  timeout -k 2 "$1" $line_buffer $binder ib_write_bw ${device:+-d "$device"} -i "$port" $binding $flags $own_flags \
    >"$log" 2>&1 &
  echo $! >"$log.pid"
  [ ! -e "$tmp/over" ] || kill $!
  wait $!
  status=$?
  rm -f "$log.pid"
}

# The client may come before its server listens.
run_client() {
  for pause in 1 1 2 4 8; do
    sleep $pause
    [ ! -e "$tmp/over" ] || break
    run_perftest "$limit"
    grep -q "Couldn't connect to" "$log" || break
  done
}

# Whether the flow connected soon enough to have ended in time. The heading is the last output of one that hangs.
connected_in_time() {
  began=$(date -r "$log.began" +%s) && wrote=$(date -r "$log" +%s) && [ $((wrote - began)) -le "$spare" ]
}

# What perftest's output shows. The heading of the rates comes once the two ends have connected. Status 12 means that
# the other end acknowledged nothing; other statuses point at a host. A port that is down counts only if it is the plan's.
outcome() {
  # A crash just before the stop is still a crash, lest the other end's failure pass for the fabric's.
  case ${status-} in 132 | 134 | 135 | 136 | 139) echo crashed && return ;; esac
  [ ! -e "$tmp/over" ] || { cat "$tmp/over" && return; }
  in_time=''
  if [ "$status" = 124 ] && connected_in_time; then in_time=1; fi
  awk -v status="$status" -v in_time="$in_time" -v identified="${found:+1}" '
    /BW average\[Gb\/sec\]/ { connected = 1 }
    connected && $1 ~ /^[0-9]+$/ && $4 ~ /^[0-9]+(\.[0-9]*)?$/ && NF >= 5 { rate = $4 }
    /Failed status( 12|-.*\(12\)):/ { what = "unanswered" }
    /Port number [0-9]+ state is/ { what = identified && $NF == "Down" ? "down" : "port_not_active" }
    /Couldn.t (connect to|listen to port)/ { what = "no_connection" }
    /IB device .* not found|Unable to find the Infiniband/ { what = "no_device" }
    END {
      if (status == 0) print "finished", rate
      else if (what) print what
      else if (status == 124) print (connected && in_time && rate == "" ? "stalled" : "timeout")
      else print (status == 1 ? "error" : "crashed")
    }' "$log"
}

# Runs the end that the caller has read, and reports on it.
run_end() {
  log=$tmp/$id.$role
  if ! choose_device >"$log" 2>&1; then
    what=no_device
  elif ! choose_binding 2>"$log"; then
    what=no_numa
  else
    [ "${named:-$device}" = "$device" ] || say renamed "$device" "$named"
    if [ "$role" = client ]; then run_client; else run_perftest "$server_limit"; fi
    what=$(outcome)
  fi
  case $what in
    'finished '?*) ;;
    *) while IFS= read -r line || [ -n "$line" ]; do say log "$id" "$role" "$line"; done <"$log" ;;
  esac
  say end "$id" "$role" "$what"
}

# ROLE
run_ends() {
  while read -r id role device port guid own_flags; do
    if [ "$role" = "$1" ]; then run_end & fi
  done <"$tmp/ends"
  wait
}

# WHY: ends the programs that still run.
finish() {
  trap '' HUP INT TERM PIPE
  echo "$1" >"$tmp/why" && mv "$tmp/why" "$tmp/over"
  for file in "$tmp"/*.pid; do { read -r pid <"$file" && kill "$pid"; } 2>/dev/null; done
  wait
  rm -rf "$tmp"
  exit 0
}

line_buffer=''
if command -v stdbuf >/dev/null; then line_buffer='stdbuf -oL'; fi
tmp=$(mktemp -d) || exit 1
trap 'finish dropped' HUP INT TERM PIPE
say hello
read -r limit spare server_limit numa flags || finish dropped
while read -r name end && [ "$name" != @go ]; do
  [ "$name" != "$host" ] || printf '%s\n' "$end"
done >"$tmp/ends"
[ "$name" = @go ] || finish dropped
run_ends server &
{ run_ends client && say sent; } &
read -r word
if [ "$word" = @stop ]; then finish stopped; else finish dropped; fi
