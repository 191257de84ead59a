# Reads what the hosts reported of a batch, then its flows. Prints the lines for results.txt, and adds the flows that
# need another try to the file `again`. Cells 15 and 16 of a flow count its tries that were lost, and that were dead.
#
# A lost server looks to its client just like a dead cable. So a flow counts only if both ends report that they ran.
function tell(message) { print message | "cat >&2" }

function is_up(server) { return server ~ /^(finished|error|stopped)$/ }

function blame(why, host) {
  culprit = host
  return why
}

# What an end lacked, of the things that no other end can be the cause of.
function own_failure(what, host) {
  if (what == "" || what == "dropped") return blame("dropped", host)
  if (what ~ /^(no_device|no_numa|port_not_active)$/) return blame(what, host)
  return what == "crashed" ? blame("perftest_failed", host) : ""
}

# "measured", "dead", or why the flow is unmeasured.
function verdict(client, server,    why) {
  culprit = ""
  if ($4 == "-" || $8 == "-") return "no_name"
  if ($12 > 0 && other_lids == "fail") return "other_lid"
  if (!($4 in present) || !($8 in present)) return blame("no_login", ($4 in present) || ($8 in refused) ? $8 : $4)
  if (client == "down" || server == "down") return "dead"
  if ((why = own_failure(server, $8)) || (why = own_failure(client, $4))) return why
  if (client == "no_connection" && server == "error") return blame("perftest_failed", $8)
  if (client == "no_connection" || server == "no_connection") return "no_connection"
  if (client ~ /^(stopped|timeout)$/ || server ~ /^(stalled|timeout)$/) return "timeout"
  if (!is_up(server)) return blame("perftest_failed", $8)
  if (client == "finished" && rate[FNR] != "") return "measured"
  if (client != "unanswered" && client != "stalled") return blame("perftest_failed", $4)
  return $12 > 0 && other_lids != "work" ? "other_lid" : "dead"
}

function keep_log(role, host,    file, source, line) {
  file = logs "." role
  printf "--- round %d, try %d, %s\n%s", round, $15 + $16, host, output[FNR, role] >> file
  if (!((FNR, role) in ended)) {
    source = batch "/said." (one_step ? "step" : host)
    while ((getline line < source) > 0) print line >> file
    close(source)
  }
  close(file)
}

BEGIN { batch = ENVIRON["batch"] }
FILENAME == ARGV[1] {
  if ($2 == "hello") present[$1] = 1
  if ($2 == "refused") refused[$1] = 1
  if ($2 == "unbound") print $1 >> (ENVIRON["work"] "/unbound")
  if ($2 == "renamed") print $1, "has it on", $3 ", not", $4 >> (ENVIRON["work"] "/renamed")
  # Once the servers are told to stop, a client's failure says nothing of a cable.
  if ($1 == "@stop") stopping = 1
  if ($2 == "end") ended[$3, $4] = stopping && $4 == "client" && $5 != "dropped" ? "stopped" : $5
  if ($2 == "end" && $4 == "client") rate[$3] = $6
  if ($2 == "log") output[$3, $4] = output[$3, $4] substr($0, length($1 $2 $3 $4) + 5) "\n"
  next
}
{
  flow = $1 " " $2 " " $3
  logs = "logs/" $1 "-" $2 "-" $3
  client = ((FNR, "client") in ended) ? ended[FNR, "client"] : ""
  server = ((FNR, "server") in ended) ? ended[FNR, "server"] : ""
  if (($4 in present) && ($8 in present) && client == "" && server == "") printf "" > (batch "/orphans")
  found = verdict(client, server)
  if (found == "measured") {
    print flow, rate[FNR]
    if ($16 > 0) tell("failed once, then ran: " $4 " to " $8 "; see " logs ".*")
    next
  }
  if (found == "no_name" || (found == "other_lid" && other_lids == "fail")) {
    print "# unmeasured", flow, found
    next
  }
  if (found == "dead") $16 += 1
  else $15 += 1
  keep_log("client", $4)
  keep_log("server", $8)
  if ($16 >= 2) {
    print flow, 0
    if (!quiet) tell("failed: " $4 " to " $8 "; see " logs ".*")
  } else if ($15 >= tries) {
    print "# unmeasured", flow, found
    if (!quiet) tell("unmeasured: " $4 " to " $8 ": " found (culprit == "" ? "" : " at " culprit) "; see " logs ".*")
  } else {
    # Recorded at once, since the next try may run, or be lost.
    if (found == "dead") print "# failed_once", flow
    print >> (ENVIRON["work"] "/again")
  }
}
