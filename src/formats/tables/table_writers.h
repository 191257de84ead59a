// Writes a routing in the formats of OpenSM and ibdmchk.
#pragma once

#include <span>

#include "fabric/fabric.h"
#include "formats/text/text_sink.h"
#include "support/control.h"
#include "tables/routing.h"

namespace ibweave::formats {

/// With GUIDs, OpenSM can move an entry whose port has changed its LID; without, the file is a tenth of the size.
enum class EntryComments : std::uint8_t {
  kGuids,
  kNone,
  kTopLidOnly,  ///< for a switch that was moved there, so that the tables still suit the captured fabric
};

/// opensm-lfts.dump.
void write_lfts(const Fabric& fabric, const ForwardingTables& tables, EntryComments comments, const Control& control,
                const TextSink& out);

/// ibdmchk's -f file.
void write_fdbs(const Fabric& fabric, const ForwardingTables& tables, const Control& control, const TextSink& out);

/// opensm-ftree-ca-order.dump.
void write_host_order(const Fabric& fabric, std::span<const EndpointId> order, const TextSink& out);

/// OpenSM's guid2lid cache, with every port.
void write_guid2lid(const Fabric& fabric, const TextSink& out);

/// ibdmchk's -c file. ibdmchk wants all of a source's destinations or none, so only sources that use SL 0 throughout
/// are left out.
void write_path_sls(const Fabric& fabric, const PathSls& sls, const Control& control, const TextSink& out);

/// ibdmchk's -d file.
void write_sl2vl(const Fabric& fabric, const Sl2VlTables& sl2vl, const TextSink& out);

/// opensm.mcfdbs, which has no place for the groups' SLs.
void write_mcfdbs(const Fabric& fabric, std::span<const MulticastTree> trees, const TextSink& out);

}  // namespace ibweave::formats
