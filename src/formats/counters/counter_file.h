// Reads port counters from ibdiagnet2.db_csv, ibdiagnet2.pm, `ibqueryerrors` or `perfquery`, told apart by content.
#pragma once

#include "fabric/port_counters.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// Adds to `sample`, which must be of this fabric. Only db_csv has something for `during_run`, which may be null. Ports
/// that the fabric lacks get one warning. Throws InputError, also if no port of the file is in the fabric.
void read_counters(const Fabric& fabric, LineScanner& scanner, CounterSample& sample, CounterSample* during_run,
                   Warnings& warnings);

}  // namespace ibweave::formats
