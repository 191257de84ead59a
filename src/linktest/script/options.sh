# shellcheck shell=sh disable=SC2034 # run.sh uses the variables
# The command line.

usage() {
  cat <<'END'
usage: run.sh [OPTION]...
Runs the flows of plan.csv with ib_write_bw, stage by stage, and appends their Gb/s to results.txt; both lie beside
this script. Flows that have a result are passed over, so after an interruption just run it again.

  --srun                  start programs with srun, inside an allocation, instead of ssh
  --dry-run               print the commands, and run nothing
  --seconds N             how long each flow sends (5)
  --timeout N             seconds after which a client or a login is stopped (--seconds + 30)
  --parallel N            the most flows at a time (128; with --srun, 4096)
  --logins N              the most ssh logins under way at a time (8)
  --tries N               how often a flow is tried before it is left unmeasured (3)
  --retry-failed          run again the flows whose result is 0
  --perftest-flags FLAGS  more flags for both ends, such as '-q 4 -s 1048576'
  --numa auto|N           bind ib_write_bw to the adapter's NUMA node, or to node N
  --rounds N              repeat the plan until results.txt holds N rounds
  --soak TIME             start new rounds for this long, such as 90s, 30m or 8h

Exits 0 if every flow has a rate, 1 if some failed or are unmeasured, 2 for bad arguments or files.
END
}

die() {
  printf 'error: %s\n' "$1" >&2
  exit 2
}

is_count() { case $1 in '' | 0* | *[!0-9]* | ??????*) false ;; esac }

# OPTION VALUE
set_count() {
  is_count "$2" || die "$1 needs a whole number from 1 to 99999"
  case $1 in
    --seconds) seconds=$2 ;;
    --timeout) limit=$2 ;;
    --parallel) parallel=$2 ;;
    --logins) logins=$2 ;;
    --tries) tries=$2 ;;
    --rounds) rounds=$2 ;;
  esac
}

set_soak() {
  is_count "${1%[smh]}" || set -- ''
  case $1 in
    *s) soak=${1%s} ;;
    *m) soak=$((${1%m} * 60)) ;;
    *h) soak=$((${1%h} * 3600)) ;;
    *) die "--soak needs a time such as 90s, 30m or 8h; --rounds takes a count" ;;
  esac
}

# Whether a flag repeats one of ours, which perftest refuses, or changes the route, the direction or the report.
# perftest takes any start of a long flag, and several letters behind one dash.
is_reserved() {
  case $1 in
    --?*)
      for name in port ib-dev ib-port sl duration CPU-freq report_gbits dlid iters all bidirectional reversed dualport \
        rdma_cm comm_rdma_cm connection run_infinitely output limit_bw limit_msgrate help version; do
        case --$name in "${1%%=*}"*) return 0 ;; esac
      done
      false
      ;;
    -[pdiSDFnabORzcwyhV]*) ;;
    -[egvNCHUZP]?*) is_reserved "-${1#-?}" ;;
    *) false ;;
  esac
}

add_perftest_flags() {
  case $1 in
    *[!A-Za-z0-9\ _=,.:/+-]*) die "--perftest-flags takes only letters, digits, blanks and _=,.:/+-" ;;
    -?*) ;;
    *) die "--perftest-flags needs flags, such as '-q 4'" ;;
  esac
  for flag in $1; do
    if is_reserved "$flag"; then die "--perftest-flags cannot take $flag: run.sh sets it, or the rates would mislead"; fi
    extra_flags="$extra_flags $flag"
  done
}

launcher=ssh dry_run='' retry='' seconds=5 limit='' parallel='' logins=8 tries=3 rounds='' soak='' numa=- extra_flags=''
while [ $# -gt 0 ]; do
  case $1 in
    --srun) launcher=srun ;;
    --dry-run) dry_run=1 ;;
    --retry-failed) retry=1 ;;
    --seconds | --timeout | --parallel | --logins | --tries | --rounds) set_count "$1" "${2-}" && shift ;;
    --soak) set_soak "${2-}" && shift ;;
    --perftest-flags) add_perftest_flags "${2-}" && shift ;;
    --numa)
      case ${2-} in auto | 0) ;; *) is_count "${2-}" || die "--numa needs auto, or the number of a node" ;; esac
      numa=$2
      shift
      ;;
    -h | --help) usage && exit 0 ;;
    *) die "unknown argument $1; see --help" ;;
  esac
  shift
done
limit=${limit:-$((seconds + 30))}
[ "$limit" -gt "$seconds" ] || die "every flow would time out; make --timeout longer than --seconds"
# srun sends all the flows of a step to each of its hosts, so the traffic grows with the square of this.
step_parallel=${parallel:-4096} host_parallel=${parallel:-128}
if [ $launcher = srun ]; then one_step=1 parallel=$step_parallel; else one_step='' parallel=$host_parallel; fi
case $numa$extra_flags in
  [!-]*--numa_node* | [!-]*--pin_cores* | [!-]*--disable_numa*) die "--numa and --perftest-flags both bind; give one" ;;
esac
