# shellcheck shell=sh disable=SC2154,SC2034 # the variables are run.sh's
# perftest answers from a port's base LID, whichever LID it was sent to, and the sender may discard such answers. This
# tries a few of the plan's flows to other LIDs, each beside its twin to the base LID, and sets `other_lids`:
#   work     one of them ran, so a later one that fails has met a fault
#   fail     none did, though a twin ran: they are not run
#   unknown  neither: they are run, and a failure counts as unmeasured

probe_other_lids() {
  [ -z "$other_lids" ] && awk '$12 > 0 { found = 1 } END { exit !found }' "$work/pending" || return 0
  echo '# probe of the LIDs above a base LID'
  awk "$probes_awk" "$work/plan" >"$work/todo"
  : >"$work/probed"
  other_lids=work quiet=1
  run_todo "$work/probed"
  quiet=''
  [ -z "$dry_run" ] || return 0
  other_lids=$(awk '
    $1 == "probe" { if ($4 > 0) ran = 1; else dead[$2] = 1 }
    $1 == "twin" && $4 > 0 { twin[$2] = 1 }
    END {
      for (lid in dead) if (lid in twin) fail = 1
      print (ran ? "work" : fail ? "fail" : "unknown")
    }' "$work/probed")
  case $other_lids in
    work) echo '# flows to those LIDs work here' ;;
    fail) say "flows to a LID above the base LID fail here between hosts whose base LIDs work, probably because perftest \
answers from the base LID. They stay unmeasured; plan with --base-lids to do without them. See logs/probe-*" ;;
    *) say "the probe could not tell whether flows to a LID above the base LID work here, so those that fail stay \
unmeasured. See logs/probe-*" ;;
  esac
}
