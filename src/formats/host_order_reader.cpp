#include "formats/host_order_reader.h"

#include "fabric/limits.h"
#include "formats/cursor.h"
#include "formats/stray_lines.h"

namespace ibweave {

std::vector<EndpointId> read_host_order(const Fabric& fabric, const LidMap& lids, LineScanner& scanner,
                                        Warnings& warnings) {
  std::vector<EndpointId> order;
  StrayLines strays(warnings);
  while (scanner.next_data()) {
    if (!starts_with_0x(scanner.line())) {
      strays.ignore(scanner);
      continue;
    }
    if (order.size() == kMaxFabricPorts) scanner.fail("the order has more places than any fabric", "remove the file");
    const std::uint64_t written = scanner.require(Cursor(scanner.line()).hex(), "a hex LID");
    const EndpointId id = written <= kMaxUnicastLid ? fabric.owner(lids[Lid(written)]) : EndpointId();
    order.push_back(id.valid() && fabric.endpoint(id).is_host() ? id : EndpointId());
  }
  return order;
}

}  // namespace ibweave
