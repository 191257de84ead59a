# Turns a batch of flows into the rows that agent.sh reads: HOST ID ROLE DEVICE PORT GUID FLAGS. Takes the flows whose
# two hosts are in the file `present`. Each batch has other TCP ports, since a lost server may still hold its own.
BEGIN { while ((getline host < (ENVIRON["batch"] "/present")) > 0) present[host] = 1 }
($4 in present) && ($8 in present) {
  port = 18515 + (number * 100 + servers[$8]++) % 10000
  print $8, NR, "server", $9, $10, $11, "-S", $14, "-p", port
  print $4, NR, "client", $5, $6, $7, "-S", $13, "-p", port, ($12 > 0 ? "--dlid " $3 " " : "") $8
}
