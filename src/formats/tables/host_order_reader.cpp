#include "fabric/limits.h"
#include "formats/tables/companion_readers.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"

namespace ibweave::formats {
namespace {

/// OpenSM writes four digits and a tab. If the tab is lost, the description's first letters could pass for more digits.
std::optional<std::uint64_t> leading_lid(std::string_view line) {
  const std::optional four_digits = Cursor(line.substr(0, std::string_view("0xffff").size())).hex();
  return four_digits != 0U ? four_digits : Cursor(line).hex();
}

}  // namespace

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
    const std::uint64_t written = scanner.require(leading_lid(scanner.line()), "a hex LID");
    const EndpointId id = written <= kMaxUnicastLid ? fabric.owner(lids[Lid(written)]) : EndpointId();
    order.push_back(id.valid() && fabric.endpoint(id).is_host() ? id : EndpointId());
  }
  return order;
}

}  // namespace ibweave::formats
