// Holds the routing of small fabrics to the values in pins.txt, through the command alone.
#include <iterator>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

constexpr double kPinnedEbbMayFallTo = 0.995;
constexpr double kPinnedCountMayRiseTo = 1.05;

/// A row of pins.txt. A cell with a dash is empty.
struct RoutingPin {
  std::string name, gen, route, lost_cables, lanes_by, sha256, ebb, max_routes, changed;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name
void PrintTo(const RoutingPin& pin, std::ostream* stream) { *stream << pin.gen << " | " << pin.route; }

std::vector<RoutingPin> routing_pins() {
  std::vector<RoutingPin> pins;
  std::istringstream table(read_file(source_path("tests/pins/pins.txt")));
  for (std::string line; std::getline(table, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    std::istringstream row(line);
    RoutingPin& pin = pins.emplace_back();
    for (std::string* cell : {&pin.name, &pin.gen, &pin.route, &pin.lost_cables, &pin.lanes_by, &pin.sha256, &pin.ebb,
                              &pin.max_routes, &pin.changed}) {
      std::getline(row >> std::ws, *cell, '|');
      cell->erase(cell->find_last_not_of(" -") + 1);
    }
  }
  return pins;
}

class Pinned : public testing::TestWithParam<RoutingPin> {
 protected:
  /// Routes the pin's fabric into the folder `routes`, and returns the report.
  [[nodiscard]] nlohmann::json route_fabric() const {
    const RoutingPin& pin = GetParam();
    dir_.write("groups", "ipoib all\njob node[00000-00007]\nvideo node[00004-00011] sl=1\n");
    if (pin.lost_cables.empty()) return route_generated(pin.gen, pin.route);
    const std::string failing = pin.gen + " --fail-cables ";
    const Arguments lost = words(pin.lost_cables);
    // A budget is refused without --from.
    std::ignore = route_generated(failing + lost.front(), pin.route.substr(0, pin.route.find("--max-changes")));
    return route_generated(failing + lost.back(), pin.route + " --from routes");
  }

  [[nodiscard]] nlohmann::json report_of(const std::string& command) const {
    const Outcome outcome = run_ibweave(words(command + " --json"), {.directory = dir_.path()});
    EXPECT_LE(outcome.status, 1) << outcome;  // a classic engine's tables may be unsafe
    return nlohmann::json::parse(outcome.out);
  }

  [[nodiscard]] std::string hash_of_routes() const {
    return run({"sh", "-c", "cat * | sha256sum"}, {.directory = dir_ / "routes", .environment = {"LC_ALL=C"}}).out;
  }

 private:
  static Arguments words(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
  }

  [[nodiscard]] nlohmann::json route_generated(const std::string& gen, const std::string& flags) const {
    dir_.write("fabric", gen_text(gen));
    return report_of("route fabric -o routes " + flags);
  }

  TempDir dir_;
};

TEST_P(Pinned, RoutesNoWorse) {
  const RoutingPin& pin = GetParam();
  const nlohmann::json routed = route_fabric();
  EXPECT_EQ(routed["lanes_by"], pin.lanes_by);
  if (!pin.sha256.empty()) {
    EXPECT_THAT(hash_of_routes(), testing::StartsWith(pin.sha256));
    return;
  }
  EXPECT_EQ(routed["verdict"], "safe");
  const nlohmann::json score = report_of("score fabric routes")["routings"][0];
  EXPECT_GE(score["ebb"].get<double>(), std::stod(pin.ebb) * kPinnedEbbMayFallTo);
  EXPECT_LE(score["max_routes"].get<double>(), std::stod(pin.max_routes) * kPinnedCountMayRiseTo);
  if (!pin.changed.empty()) {
    EXPECT_LE(routed["changed"].get<double>(), std::stod(pin.changed) * kPinnedCountMayRiseTo);
  }
}

INSTANTIATE_TEST_SUITE_P(Fabrics, Pinned, testing::ValuesIn(routing_pins()),
                         [](const auto& row) { return row.param.name; });

}  // namespace
}  // namespace ibweave::test
