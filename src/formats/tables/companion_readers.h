// Reads the files that come with forwarding tables, in the forms that OpenSM writes and ibdmchk takes.
#pragma once

#include "formats/tables/lid_map.h"
#include "formats/text/line_scanner.h"
#include "tables/routing.h"

namespace ibweave::formats {

/// Lines of source node GUID, destination LID and SL, or blocks headed by a port. Pairs not listed have SL 0.
/// Adds to `gaps` if the file seems cut short.
PathSls read_path_sls(const Fabric& fabric, const LidMap& lids, LineScanner& scanner, Warnings& warnings,
                      std::vector<std::string>& gaps);

struct Sl2VlFile {
  Sl2VlTables tables;
  /// An opensm-sl2vl.dump with nothing but lane 0, which is what OpenSM writes when it has not programmed SL2VL.
  bool may_be_unprogrammed = false;
  /// OpenSM dumps every switch. Other files may list only those with tables of their own.
  bool is_from_opensm = false;
};

/// ibdmchk's rows of eight bytes, or opensm-sl2vl.dump.
Sl2VlFile read_sl2vl(const Fabric& fabric, LineScanner& scanner, Warnings& warnings);

/// An .mcfdbs file, which is empty when nobody has joined a group. It gives no SLs, so all trees have SL 0.
std::vector<MulticastTree> read_multicast(const Fabric& fabric, LineScanner& scanner, Warnings& warnings);

/// opensm-ftree-ca-order.dump. A LID that is no host's, such as DUMMY's, makes an empty place.
std::vector<EndpointId> read_host_order(const Fabric& fabric, const LidMap& lids, LineScanner& scanner,
                                        Warnings& warnings);

}  // namespace ibweave::formats
