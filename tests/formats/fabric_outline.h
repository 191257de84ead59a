// What the tests of the fabric readers share.
#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/topology/fabric_file.h"
#include "reading.h"
#include "testing/fabric_text.h"

namespace ibweave::test {

/// What all the formats can say.
inline std::string outline(const Fabric& fabric) {
  std::string text;
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    text += fmt::format("{} {:x} {}+{} {}\n", name_of(fabric, endpoint.node), raw(endpoint.guid), endpoint.lid.index(),
                        endpoint.lmc, static_cast<int>(endpoint.role));
  }
  for (const PortId id : fabric.cables())
    text += name_of_link(fabric, id) + " " + to_string(fabric.port(id).link) + "\n";
  return text;
}

/// Of sample_fabric.h.
inline constexpr const char* kOutline = R"("core" 2000 40+0 0
"edge" 2001 41+0 0
"h0 mlx5_0" 1001 4+0 1
"h1 HCA-1" 1022 16+0 1
"core" port 1 -> "h0 mlx5_0" port 1 4xHDR
"core" port 11 -> "edge" port 1 4xFDR10
"edge" port 4 -> "h1 HCA-1" port 2 1xFDR
)";

inline Fabric read_text(const std::string& text, Warnings& warnings,
                        const formats::FabricSupplements& supplements = {}) {
  formats::LineScanner scanner("f", formats::open_text(text));
  return formats::read_fabric(scanner, warnings, supplements);
}

inline void expect_errors(const std::string& good, const std::vector<Damage>& cases) {
  for (const auto& [old, fresh, message] : cases) {
    const std::string text = replaced(good, old, fresh);
    EXPECT_THAT(error_of([&] { fabric_of(text); }),
                testing::AllOf(testing::HasSubstr(message), testing::HasSubstr("test.topo:")))
        << old;
  }
}

}  // namespace ibweave::test
