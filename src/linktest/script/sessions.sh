# shellcheck shell=sh disable=SC2154 # run.sh sets the variables
# Runs one batch of flows, in a session for each host, or, while `one_step` is set, in one Slurm step for all.
#
# A session is the launcher between a feed and a relay. The feeds wait at two gates, which are pipes that open for all
# when this shell closes descriptors 5 and 7. The relays send events on descriptor 4, and reports to $batch/reports.

# Reads agent.sh from the input, and leaves the rest for it. It holds no quote or line break that a login shell minds.
# shellcheck disable=SC2016 # the host expands these
bootstrap='eval "$(while IFS= read -r l; do [ "$l" = @end ] && break; printf "%s\n" "$l"; done)"'
connect_seconds=16 # the pauses of agent.sh between a client's attempts
stall_seconds=10   # how far a connected flow must overrun --seconds to count as stalled

# RUN HOST: gives RUN the command that starts an agent.
with_ssh() {
  "$1" ssh -T -o BatchMode=yes -o ConnectTimeout=10 -o ServerAliveInterval=5 "$2" "sh -c '$bootstrap' sh $2"
}

# RUN COUNT HOSTS COMMAND...: the same for one host, or for those in a file. One that fails must not end the others.
with_srun() {
  run=$1 count=$2 list=$3
  shift 3
  "$run" srun --nodes="$count" --ntasks="$count" --ntasks-per-node=1 --nodelist="$list" --overlap --whole \
    --cpu-bind=none --mpi=none --no-kill --kill-on-bad-exit=0 --wait=0 --input=all "$@"
}

with_launcher() {
  if [ "$launcher" = ssh ]; then
    with_ssh "$1" "$2"
  elif [ -n "$one_step" ]; then
    with_srun "$1" $(($(wc -l <"$batch/hosts"))) "$batch/hosts" sh -c "$bootstrap"
  else
    with_srun "$1" 1 "$2" sh -c "$bootstrap" sh "$2"
  fi
}

feed() {
  printf '%s\n@end\n' "$agent_sh"
  read -r _ <&6
  [ -e "$batch/go" ] || return
  # A server outlives its client's every attempt.
  echo "$limit $((limit - seconds - stall_seconds)) $((limit + connect_seconds + slack)) $numa $flags"
  [ ! -e "$batch/ends.$1" ] || cat "$batch/ends.$1"
  echo @go
  read -r _ <&8
  echo @stop
}

is_asked() { case $1 in */*) false ;; *) [ -e "$batch/host.$1" ] ;; esac }

# HOST EVENT...: sends each event once for each host of the batch.
mark() {
  is_asked "$1" && [ ! -e "$work/unheard" ] || return
  marked=$1
  shift
  for event; do
    [ -e "$batch/$event.$marked" ] || { : >"$batch/$event.$marked" && echo "$event" >&4; }
  done
}

# SESSION: nothing more is to be expected of its hosts.
write_off() {
  [ -n "$one_step" ] || { mark "$1" entered finished; return; }
  while read -r host; do mark "$host" entered finished; done <"$batch/hosts"
}

# SESSION HOST
greet() {
  if is_asked "$2"; then
    : >"$batch/heard.$1" && mark "$2" entered
  else
    printf 'hello from %s, which was not asked for\n' "$2" >>logs/hellos
    [ -e "$batch/stray.$1" ] || { : >"$batch/stray.$1" && write_off "$1"; }
  fi
}

has_strays() { [ -n "$one_step" ] && [ -e "$batch/stray.step" ]; }

# Keeps the last few lines that are not an agent's, since they tell why a session failed.
relay() {
  said1='' said2='' said3=''
  while IFS= read -r line; do
    case $line in
      @gone) break ;;
      *'@ibweave '*' .')
        line=${line#*@ibweave } && line=${line% .}
        printf '%s\n' "$line" >>"$batch/reports"
        case ${line#* } in
          hello) greet "$1" "${line%% *}" ;;
          sent) mark "${line%% *}" finished ;;
        esac
        ;;
      ?*)
        said1=$said2 said2=$said3 said3=$line
        case $line in
          'srun: error: '*': task '*) line=${line#srun: error: } && mark "${line%%:*}" entered finished ;;
          'srun: error: Node failure on '*) mark "${line##* }" entered finished ;;
        esac
        ;;
    esac
  done
  printf '%s\n' ${said1:+"$said1"} ${said2:+"$said2"} "$said3" >"$batch/said.$1"
}

# `timeout` keeps Ctrl-C from the launcher, and kills one that ignores TERM.
# shellcheck disable=SC2016 # the inner shell expands these
launch() {
  sh -c 'echo $$ >"$0" && exec "$@"' "$batch/pid.$session" timeout -k 5 9d "$@" 2>&1 4>&- 6<&- 8<&-
  rm -f "$batch/pid.$session"
  printf '\n@gone\n'
}

# NAME: a host's, or "step".
run_session() {
  exec 5>&- 7>&- 9>&-
  session=$1
  feed "$1" 2>/dev/null | with_launcher launch "$1" | {
    relay "$1"
    write_off "$1"
    echo gone >&4
  }
}

# EVENT COUNT SECONDS: waits until so many such events have come. Fails once nothing has happened for so long.
await() {
  since=''
  while :; do
    case $1 in entered) seen=$entered ;; finished) seen=$finished ;; *) seen=$gone ;; esac
    [ "$seen" -lt "$2" ] || return 0
    read -r event <&4
    case $event in
      entered) entered=$((entered + 1)) since='' ;;
      finished) finished=$((finished + 1)) since='' ;;
      gone) gone=$((gone + 1)) since='' ;;
      *)
        now=$(date +%s)
        [ $((now - ${since:=$now})) -lt "$3" ] || return 1
        ;;
    esac
  done
}

# "all", or "silent" for those in which no host has said hello.
end_sessions() {
  for file in "$batch"/pid.*; do
    [ "$1" = all ] || [ ! -e "$batch/heard.${file#"$batch"/pid.}" ] || continue
    { read -r pid <"$file" && kill "$pid"; } 2>/dev/null
  done
}

# sshd drops logins when too many are under way, and with a jump host one sshd sees them all.
start_sessions() {
  sessions=0 entered=0 finished=0 gone=0
  while read -r name; do
    until await entered $((sessions + 1 - logins)) "$limit"; do end_sessions silent; done
    run_session "$name" </dev/null &
    sessions=$((sessions + 1))
  done <"$batch/sessions"
  await entered "$hosts" $((limit + hosts / 100)) || end_sessions silent
}

# Only now is it known which flows have both their hosts.
hand_out_ends() {
  awk '$2 == "hello" { print $1 }' "$batch/reports" >"$batch/present"
  list_ends | awk -v one_step="$one_step" '{
    file = ENVIRON["batch"] "/ends." (one_step ? "step" : $1)
    print >> file
    close(file)
  }' || die "cannot write in $work"
  : >"$batch/go"
}

list_ends() { awk -v number="$batches" "$ends_awk" "$batch/flows"; }

run_sessions() {
  hosts=$(($(wc -l <"$batch/hosts")))
  slack=$((10 + hosts / 50)) # for srun to hand every host the flows
  while read -r name; do : >"$batch/host.$name"; done <"$batch/hosts"
  mkfifo "$batch/gate1" "$batch/gate2" || exit 2
  # shellcheck disable=SC2094 # both ends of each pipe
  exec 5<>"$batch/gate1" 6<"$batch/gate1" 7<>"$batch/gate2" 8<"$batch/gate2"
  start_sessions
  has_strays || hand_out_ends
  exec 5>&-
  await finished "$hosts" $((limit + connect_seconds + slack))
  echo @stop >>"$batch/reports"
  exec 7>&-
  until await gone $sessions $slack; do end_sessions all; done
  exec 6<&- 8<&-
}

open_events() {
  mkfifo "$work/events" || exit 2
  exec 4<>"$work/events"
  {
    exec >&4 2>/dev/null 9>&-
    while sleep 1 && kill -0 $$; do echo tick; done
  } &
  ticker=$!
}

# Events that nobody reads would fill the pipe, and hold up the relays.
close_events() {
  : >"$work/unheard"
  exec 5>&- 7>&-
  end_sessions all
  [ -z "$ticker" ] || kill "$ticker" 2>/dev/null
}
