// The verifier on one fabric that is small enough to work out by hand.
#include <gmock/gmock.h>

#include "testing/fabric_text.h"
#include "testing/hand_routes.h"
#include "verify/verify.h"

namespace ibweave::test {
namespace {

using testing::Field;

constexpr verify::Traffic kHostTraffic = verify::Traffic::kBetweenHosts;

/// Hosts a (LID 4) and b (5) on "left" (1), then "middle" (2), then "right" (3) with host c (6). Port 4 is free.
class ThreeSwitches : public testing::Test {
 protected:
  [[nodiscard]] verify::TrafficReport with_entry(std::size_t at, std::size_t lid, PortNumber port) const {
    Routing changed = routing;
    changed.tables.set(SwitchId(at), Lid(lid), port);
    return verify::verify(fabric, changed).of(kHostTraffic);
  }

  const Fabric fabric = fabric_of(R"(Switch 4 "left"
[1] "a"[1]
[2] "b"[1]
[3] "middle"[1]
Switch 4 "middle"
[1] "left"[3]
[2] "right"[1]
Switch 4 "right"
[1] "middle"[2]
[2] "c"[1]
Hca 1 "a"
[1] "left"[1] # lid 4 lmc 0
Hca 1 "b"
[1] "left"[2] # lid 5 lmc 0
Hca 1 "c"
[1] "right"[2] # lid 6 lmc 0
)");
  Routing routing{shortest_tables(fabric)};
};

auto is_fault(verify::Fate fate, std::size_t where, std::uint64_t pairs) {
  using testing::Field;
  return testing::ElementsAre(testing::AllOf(Field(&verify::Fault::fate, fate),
                                             Field(&verify::Fault::where, SwitchId(where)),
                                             Field(&verify::Fault::pairs, pairs)));
}

TEST_F(ThreeSwitches, CountsPairsCumulatively) {
  const verify::Verification result = verify::verify(fabric, routing);
  EXPECT_EQ(result.verdict(verify::Traffic::kAll), verify::Verdict::kSafe);
  EXPECT_EQ(result.of(kHostTraffic).pairs, 6);
  EXPECT_EQ(result.of(verify::Traffic::kWithHostToSwitch).pairs, 24);
  EXPECT_EQ(result.of(verify::Traffic::kAll).pairs, 30);
}

TEST_F(ThreeSwitches, NamesEachCauseAndItsPlace) {
  EXPECT_THAT(with_entry(1, 6, PortNumber()).faults, is_fault(verify::Fate::kDeadEnd, 1, 2));
  EXPECT_THAT(with_entry(1, 6, PortNumber(4)).faults, is_fault(verify::Fate::kDeadPort, 1, 2));
  EXPECT_THAT(with_entry(1, 4, PortNumber(200)).faults, is_fault(verify::Fate::kDeadPort, 1, 1));
  EXPECT_THAT(with_entry(1, 6, PortNumber(1)).faults, is_fault(verify::Fate::kForwardingLoop, 0, 2));
  EXPECT_THAT(with_entry(1, 6, PortNumber(0)).faults, is_fault(verify::Fate::kWrongDestination, 1, 2));
  EXPECT_THAT(with_entry(0, 4, PortNumber(2)).faults, is_fault(verify::Fate::kWrongDestination, 0, 2));
}

TEST_F(ThreeSwitches, JudgesAMissingRouteToASwitchOnlyWithThatTraffic) {
  routing.tables.set(SwitchId(0), Lid(3), PortNumber());
  const verify::Verification result = verify::verify(fabric, routing);
  EXPECT_EQ(result.verdict(kHostTraffic), verify::Verdict::kSafe);
  EXPECT_EQ(result.of(verify::Traffic::kWithHostToSwitch).unreachable_pairs, 2);
  EXPECT_EQ(result.of(verify::Traffic::kAll).unreachable_pairs, 3);
}

TEST_F(ThreeSwitches, AGapIsUnprovenButAHoleBeforeItIsAFault) {
  routing.tables.set_partial_from(SwitchId(1), Lid(6));
  EXPECT_THAT(with_entry(1, 6, PortNumber()).faults, is_fault(verify::Fate::kUnknownEntry, 1, 2));
  EXPECT_THAT(with_entry(1, 5, PortNumber()).faults, is_fault(verify::Fate::kDeadEnd, 1, 1));
  routing.tables.set(SwitchId(1), Lid(6), PortNumber());
  EXPECT_EQ(verify::verify(fabric, routing).verdict(kHostTraffic), verify::Verdict::kUnproven);
}

TEST_F(ThreeSwitches, Lane15DropsAndAMissingRowIsUnproven) {
  routing.sl2vl.set(fabric, SwitchId(1), PortNumber(1), PortNumber(2), LaneMap());
  EXPECT_THAT(verify::verify(fabric, routing).of(kHostTraffic).faults, is_fault(verify::Fate::kUnknownLane, 1, 2));
  routing.sl2vl.set(fabric, SwitchId(1), PortNumber(2), PortNumber(1), LaneMap(kDropLane));
  EXPECT_THAT(verify::verify(fabric, routing).of(kHostTraffic).faults, is_fault(verify::Fate::kDropped, 1, 2));
}

TEST_F(ThreeSwitches, FindsABreakInAMulticastTree) {
  const auto port = [&](std::size_t id, std::size_t number) {
    return fabric.port_id(SwitchId(id), PortNumber(number));
  };
  routing.multicast = {{.mlid = kFirstMulticastLid,
                        .ports = {port(0, 1), port(0, 3), port(1, 1), port(1, 2), port(1, 4), port(2, 1), port(2, 2)}}};
  EXPECT_EQ(verify::verify(fabric, routing).verdict(kHostTraffic), verify::Verdict::kSafe);
  std::erase(routing.multicast[0].ports, port(1, 1));
  EXPECT_EQ(verify::verify(fabric, routing).verdict(kHostTraffic), verify::Verdict::kUnsafe);
}

}  // namespace
}  // namespace ibweave::test
