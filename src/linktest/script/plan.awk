# Prints the flows of plan.csv, with blanks between the cells and - for an empty one. The file may have been edited,
# and its cells end up in commands, so each is checked here.
function refuse(why) {
  printf "error: plan.csv:%d: %s; correct it, or write the plan again\n", NR, why | "cat >&2"
  exit 2
}
BEGIN { FS = "," }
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
    row = row (i > 1 ? " " : "") ($i == "" ? "-" : $i)
  }
  print row
}
