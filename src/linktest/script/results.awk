# Reads results.txt, and prints its format and last round, then STAGE FROM-LID TO-LID GB/S for that round's results.
function refuse(why) {
  printf "error: results.txt:%d: %s\n", NR, why | "cat >&2"
  refused = 1
  exit 2
}
BEGIN { format = round = 1 }
{ sub(/\r$/, "") }
/^# ibweave linktest results, format / {
  if ($6 != 1 && $6 != 2) refuse("this script does not know the format; use the ibweave that wrote it")
  format = $6
}
format == 2 && $1 == "#" && $2 == "round" && NF == 3 {
  if ($3 !~ /^[1-9][0-9]*$/) refuse("the round is not a number; correct it")
  if ($3 != round) split("", rate)
  round = $3
}
format == 2 && $1 == "#" && $2 == "unmeasured" { delete rate[$3 " " $4 " " $5] }
{ sub(/#.*/, "") }
NF == 4 { rate[$1 " " $2 " " $3] = $4 }
END {
  if (refused) exit 2
  print format, round
  for (flow in rate) print flow, rate[flow]
}
