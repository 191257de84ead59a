// Writes a fabric and its tables for ibutils' ibdmchk. table_writers.h has its path SL and SL2VL files.
#pragma once

#include "fabric/fabric.h"
#include "formats/text/text_sink.h"
#include "support/control.h"
#include "tables/forwarding_tables.h"

namespace ibweave::formats {

/// The -s file. ibdmchk drops routers and descriptions with braces, and merges nodes that share a description or a
/// system GUID. So routers are written as CAs, each node is a system of its own, and descriptions are made plain.
void write_subnet_list(const Fabric& fabric, const TextSink& out);

/// The -f file.
void write_fdbs(const Fabric& fabric, const ForwardingTables& tables, const Control& control, const TextSink& out);

}  // namespace ibweave::formats
