// What is kept between failures saves time, and must change no result.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "engines/repair/repair.h"
#include "engines/repair/survey.h"
#include "fabric/builder.h"
#include "testing/fabric_text.h"
#include "testing/naive_walker.h"
#include "testing/random_fabric.h"
#include "verify/standing_proof.h"

namespace ibweave::test {
namespace {

std::vector<PortId> some_switch_cables(const Fabric& fabric, Random& random) {
  std::vector<PortId> cables = fabric.cables();
  std::erase_if(cables, [&](PortId id) { return !fabric.peer_switch(id).valid(); });
  random.shuffle(cables);
  cables.resize(std::min(cables.size(), random.below(3)));
  return cables;
}

Routing quickly_routed(const Fabric& fabric, std::size_t lanes = 1) {
  return engines::route_auto(fabric, {.lanes = lanes, .effort = engines::Effort::kFast}).routing;
}

/// Mostly to another switch, since a wrong delivery is the easiest fault to find.
void change_an_entry(const Fabric& fabric, Random& random, ForwardingTables& tables) {
  const SwitchId at(random.below(fabric.switches().size()));
  PortNumber number;
  for (int tries = 0; tries < 4; ++tries) {
    number = PortNumber(random.below(fabric.ports(at).size() + 1));
    if (const PortId link = fabric.port_id(at, number); link.valid() && fabric.peer_switch(link).valid()) break;
  }
  tables.set(at, Lid(random.below(fabric.top_lid().index() + 1)), number);
}

RC_GTEST_PROP(KeptWork, AFabricWithoutCablesIsAsIfBuiltWithoutThem, (std::uint64_t seed)) {
  Random random(seed);
  const Fabric whole = random_fabric(seed);
  const std::vector<PortId> lost = some_switch_cables(whole, random);
  Warnings warnings;
  const Fabric built = to_builder(whole, {.cables = lost}).build(warnings);
  const Fabric copied = whole.without(lost);
  RC_ASSERT(copied.islands().switches == built.islands().switches);
  for (const PortId id : whole.switch_ports()) {
    RC_ASSERT(copied.peer_switch(id) == built.peer_switch(id));
    RC_ASSERT(copied.port(id).link == built.port(id).link);
  }
}

RC_GTEST_PROP(KeptWork, ASurveyChangesNoRepair, (std::uint64_t seed)) {
  Random random(seed);
  const Fabric whole = random_fabric(seed, {.islands = false});
  const Fabric rest = whole.without(some_switch_cables(whole, random));
  RC_PRE(rest.islands().switches.size() == 1U);
  const Routing old = quickly_routed(whole, 1 + seed % 2);
  const engines::Survey survey(whole, old.tables);
  RC_ASSERT(engines::repair(rest, old, {}, {.survey = &survey}).routing.tables ==
            engines::repair(rest, old, {}).routing.tables);
}

RC_GTEST_PROP(KeptWork, AStandingProofAgreesWithTheNaiveWalker, (std::uint64_t seed)) {
  Random random(seed);
  const Fabric whole = random_fabric(seed, {.islands = false});
  RC_PRE(!whole.switches().empty());
  Routing old = quickly_routed(whole);
  if (random.below(4) == 0) change_an_entry(whole, random, old.tables);
  const verify::StandingProof proof(whole, old);
  for (int trial = 0; trial < 4; ++trial) {
    const Fabric rest = whole.without(some_switch_cables(whole, random));
    Routing now = random.below(2) == 0 ? old : engines::repair(rest, old, {}).routing;
    for (std::size_t i = random.below(3); i > 0; --i) change_an_entry(rest, random, now.tables);
    const verify::TrafficReport found = verify::verify(rest, now, {.standing = &proof}).of(verify::Traffic::kAll);
    const NaiveResult walked = walk_every_pair(rest, now);
    RC_ASSERT(found.unreachable_pairs == walked.unreachable);
    RC_ASSERT(found.credit_loop.empty() == !walked.credit_loop);
  }
}

TEST(KeptWork, AStandingProofExtendsToTheRepairOfEachCable) {
  const Fabric whole = fabric_of(gen_text("tree --radix 4 --levels 3"));
  const Routing old = quickly_routed(whole);
  const verify::StandingProof proof(whole, old);
  const auto extends = [&](const Fabric& fabric, const Routing& routing) {
    const verify::SwitchModel model(fabric, routing, false);
    verify::DependencyGraph dependencies(model, 1);
    return proof.extends_to(model, dependencies);
  };
  for (const PortId cable : whole.cables()) {
    if (!whole.peer_switch(cable).valid()) continue;
    const Fabric rest = whole.without({&cable, 1});
    EXPECT_FALSE(extends(rest, old));
    EXPECT_TRUE(extends(rest, engines::repair(rest, old, {}, {.renewal = engines::Renewal::kLocal}).routing));
  }
}

TEST(KeptWork, CountedTablesAgreeWithACountFromTheStart) {
  Random random(1);
  for (const char* shape : {"tree --radix 12 --levels 3", "torus 9x9 --hosts 5", "random 90 --degree 8 --hosts 4"}) {
    const Fabric whole = fabric_of(gen_text(shape));
    const ForwardingTables old = quickly_routed(whole).tables;
    const CountedTables counted(whole, old);
    for (std::size_t trial = 0; trial < 40; ++trial) {
      const Fabric rest = whole.without(some_switch_cables(whole, random));
      ForwardingTables now = old;
      for (std::size_t i = 0; i < trial % 10; ++i) change_an_entry(rest, random, now);
      EXPECT_TRUE(counted.loads_of(NextHops(rest, now)) == count_routes(rest, now)) << shape << ' ' << trial;
    }
  }
}

}  // namespace
}  // namespace ibweave::test
