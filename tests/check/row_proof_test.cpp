// Faults at the edges of the blocks of LIDs, and of switches, in which the row proof reads the tables.
#include "verify/row_proof.h"

#include <gmock/gmock.h>

#include "generate/generate.h"
#include "testing/hand_routes.h"

namespace ibweave::test {
namespace {

constexpr std::size_t kLidBlocks = 5;

/// A hub with leaves full of hosts below it, and with each switch of a ring. No sound route takes a turn of the ring.
class RingBesideHub {
 public:
  static constexpr PortNumber kToHub{1};
  static constexpr PortNumber kOnward{3};
  static constexpr PortNumber kUncabled{9};

  explicit RingBesideHub(std::size_t ring_size) : ring_size_(ring_size), fabric_(build(ring_size)) {
    EXPECT_EQ(fabric_.top_lid().index() / verify::kLidsAtOnce + 1, kLidBlocks);
  }

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  [[nodiscard]] Routing sound_routing() const { return {shortest_tables(fabric_)}; }
  [[nodiscard]] SwitchId ring(std::size_t place) const { return SwitchId(1 + place % ring_size_); }

  /// The first or the last LID of a leaf's host in each block.
  [[nodiscard]] std::vector<Lid> edge_lids(bool last) const {
    const Lid lowest = fabric_.endpoint(fabric_.hosts()[ring_size_]).lid;
    std::vector<Lid> lids;
    for (std::size_t block = 0; block < kLidBlocks; ++block) {
      const Lid edge(last ? (block + 1) * verify::kLidsAtOnce - 1 : block * verify::kLidsAtOnce);
      lids.push_back(std::clamp(edge, lowest, fabric_.top_lid()));
    }
    return lids;
  }

  /// Each turn of the ring, but for the one at `left_out`, is taken by one of `lids` alone, which then goes to the hub.
  [[nodiscard]] Routing with_turns(const std::vector<Lid>& lids, std::size_t left_out = SIZE_MAX) const {
    Routing routing = sound_routing();
    for (std::size_t place = 0; place < ring_size_; ++place) {
      if (place == left_out) continue;
      for (const SwitchId id : {ring(place), ring(place + 1)})
        routing.tables.set(id, lids[place % lids.size()], kOnward);
    }
    return routing;
  }

 private:
  static Fabric build(std::size_t ring_size) {
    generate::Blueprint plan;
    const DraftId hub = plan.add_switch("hub");
    const auto add_below_hub = [&](const char* name, std::size_t hosts) {
      const DraftId id = plan.add_switch(name);
      plan.connect(id, hub);
      plan.add_hosts(id, hosts);
      return id;
    };
    std::vector<DraftId> ring(ring_size);
    for (DraftId& id : ring) id = add_below_hub("ring", 1);
    for (std::size_t i = 0; i < ring_size; ++i)
      plan.connect_ports(ring[i], kOnward.index(), ring[(i + 1) % ring_size], 4);
    for (int leaf = 0; leaf < 20; ++leaf) add_below_hub("leaf", 28);
    return generate::generate(plan, {.shuffle_addresses = false, .lmc = 4});
  }

  std::size_t ring_size_;
  Fabric fabric_;
};

void expect_loop_round_ring(const RingBesideHub& setting, const std::vector<Lid>& lids, std::size_t ring_size) {
  const verify::TrafficReport report =
      verify::verify(setting.fabric(), setting.with_turns(lids)).of(verify::Traffic::kBetweenHosts);
  EXPECT_EQ(report.unreachable_pairs, 0U);
  EXPECT_EQ(report.credit_loop.size(), ring_size);
  for (const verify::LoopStep& step : report.credit_loop) {
    const std::size_t place = setting.fabric().port(step.link).node.index() - setting.ring(0).index();
    EXPECT_EQ(step.cause.destination, lids[place % lids.size()]);
  }
}

TEST(RowProof, FindsALoopWhoseTurnsComeFromDifferentBlocksOfLids) {
  const RingBesideHub setting(kLidBlocks);
  for (const bool last : {false, true}) {
    const std::vector<Lid> lids = setting.edge_lids(last);
    expect_loop_round_ring(setting, lids, kLidBlocks);
    for (std::size_t left_out = 0; left_out < kLidBlocks; ++left_out) {
      EXPECT_EQ(verify::verify(setting.fabric(), setting.with_turns(lids, left_out)).verdict(verify::Traffic::kAll),
                verify::Verdict::kSafe);
    }
  }
}

TEST(RowProof, FindsALoopThroughSeveralBlocksOfSwitches) {
  constexpr std::size_t kRingSize = 14 * kLidBlocks;
  static_assert(kRingSize > 2 * verify::kSwitchesPerTask);
  const RingBesideHub setting(kRingSize);
  for (const bool last : {false, true}) expect_loop_round_ring(setting, setting.edge_lids(last), kRingSize);
}

TEST(RowProof, FindsOneBadEntryAtEitherEdgeOfEachBlock) {
  const RingBesideHub setting(kLidBlocks);
  const SwitchId at = setting.ring(2);
  Routing routing = setting.sound_routing();
  for (const bool last : {false, true}) {
    for (const Lid lid : setting.edge_lids(last)) {
      for (const auto& [port, fate] : {std::pair(PortNumber(), verify::Fate::kDeadEnd),
                                       std::pair(RingBesideHub::kUncabled, verify::Fate::kDeadPort),
                                       std::pair(kManagementPort, verify::Fate::kWrongDestination)}) {
        routing.tables.set(at, lid, port);
        EXPECT_THAT(verify::verify(setting.fabric(), routing).of(verify::Traffic::kBetweenHosts).faults,
                    testing::ElementsAre(testing::FieldsAre(
                        fate, at, port, 1U, testing::Field(&verify::Path::destination, lid), testing::IsEmpty())))
            << "LID " << lid.index();
      }
      routing.tables.set(at, lid, RingBesideHub::kToHub);
    }
  }
}

}  // namespace
}  // namespace ibweave::test
