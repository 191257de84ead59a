# shellcheck shell=sh disable=SC2154,SC2034 # the variables are run.sh's
# Slurm refuses a whole step for one host that is down or no part of the job. This finds such hosts, and lists them in
# $work/refused, so that the flows of the others can run.

refuse_hosts_outside_job() {
  [ -n "${SLURM_JOB_NODELIST-}" ] && command -v scontrol >/dev/null || return 0
  scontrol show hostnames "$SLURM_JOB_NODELIST" >"$work/job" && [ -s "$work/job" ] || return 0
  hosts_of "$work/plan" | grep -vxFf "$work/job" >"$work/outside" || return 0
  mv "$work/outside" "$work/refused"
  say "hosts of the plan that are not in this job: $(($(wc -l <"$work/refused"))), such as $(lines 1 1 "$work/refused")"
}

try_briefly() { timeout -k 5 "$limit" "$@" </dev/null >"$work/answer" 2>&1 9>&-; }

# FIRST LAST: whether a step starts on these lines of $work/silent. One that does must have run on just those hosts.
step_starts() {
  lines "$1" "$2" "$work/silent" >"$work/asked"
  if [ "$1" = "$2" ]; then asked=$(cat "$work/asked"); else asked=$work/asked; fi
  # shellcheck disable=SC2016 # the host expands it
  with_srun try_briefly $(($2 - $1 + 1)) "$asked" sh -c 'echo "@ibweave ${SLURMD_NODENAME-}"' || return
  awk 'FILENAME == ARGV[1] { if (sub(/.*@ibweave /, "")) heard[$1]; next }
    !($1 in heard) { print "no hello from " $1 ", though its step ran"; lacking = 1 }
    END { exit lacking }' "$work/answer" "$work/asked" >>logs/hellos || : >"$batch/stray.step"
}

# FIRST LAST: halves these lines until the refused hosts stand alone.
sift() {
  if has_strays || step_starts "$1" "$2"; then return; fi
  if [ "$1" -lt "$2" ]; then
    sift "$1" $((($1 + $2) / 2))
    sift $((($1 + $2) / 2 + 1)) "$2"
  else
    cat "$work/asked" >>"$work/refused"
    say "srun starts nothing on $(cat "$work/asked"): $(lines 1 1 "$work/answer")"
  fi
}

# COUNT: whether any of eight hosts, spread over the silent ones, takes a step. If none does, halving would try them all.
any_step_starts() {
  for eighth in 1 2 3 4 5 6 7 8; do
    if step_starts $(($1 * eighth / 8)) $(($1 * eighth / 8)); then return; fi
  done
  false
}

# After a step. Sets `halted` if no later one can start.
find_refused_hosts() {
  if grep -q 'Step limit reached' "$batch"/said.*; then
    halted='this job has used all the steps that Slurm allows; run the script again in a new job'
    return
  fi
  [ -n "$one_step" ] && ! has_strays || return 0
  awk 'FILENAME == ARGV[1] { present[$1]; next } !($1 in present)' "$batch/present" "$batch/hosts" >"$work/silent"
  silent=$(($(wc -l <"$work/silent")))
  if [ $silent -gt 16 ] && [ ! -s "$batch/present" ] && ! any_step_starts $silent; then
    halted="srun starts nothing: $(lines 1 1 "$work/answer")"
  elif [ $silent -gt 0 ]; then
    sift 1 $silent
  fi
}

# For a wrapper of srun that starts one task only, or does not tell a task its host. The batch does not count as a try.
take_a_step_for_each_host() {
  say "the tasks of an srun step did not answer as the hosts asked for (see logs/hellos); going on with one step for \
each host"
  one_step='' parallel=$host_parallel
  cat "$batch/flows" >>"$work/again" || die "cannot write in $work"
}
