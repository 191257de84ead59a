# Picks from the plan's flows up to eight to a LID above the base LID, and prints each with its twin to the base LID.
# They come from different senders and from all over the plan, lest one dead cable stop them all.
function print_pair() {
  probed[$2] = 1
  $1 = "probe"
  print $0, 0, 0
  $1 = "twin"; $3 -= $12; $12 = 0
  print $0, 0, 0
}
$13 > 0 || $14 > 0 { has_sls = 1 }
$4 == "-" || $8 == "-" { next }
$12 > 0 && !taken[$2]++ { flow[flows++] = $0 }
!seen[$2]++ { sender[senders++] = $0 }
END {
  for (count = 0; count < 8 && count < flows; count++) {
    $0 = flow[flows > 8 ? int(count * flows / 8) : count]
    print_pair()
  }
  # Where the plan has few, other hosts send to the same LIDs, unless that could take an SL which the plan does not give.
  for (i = 0; i < senders && flows && count < 4 && !has_sls; i++) {
    split(sender[i], from, " ")
    $0 = flow[count % flows]
    if ((from[2] in probed) || from[4] == $8) continue
    $2 = from[2]
    for (cell = 4; cell <= 7; cell++) $cell = from[cell]
    print_pair()
    count++
  }
}
