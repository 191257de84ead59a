#include "fabric/planes.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fabric/name_index.h"
#include "fabric/switch_graph.h"
#include "lint/lint.h"
#include "pipeline/group_file.h"
#include "pipeline/readdress.h"
#include "pipeline/route.h"
#include "support/random.h"
#include "support/text.h"
#include "tables/carry_over.h"
#include "tables/changes.h"
#include "testing/command_test.h"
#include "testing/engines.h"
#include "testing/fabric_text.h"
#include "testing/naive_walker.h"

namespace ibweave::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::ThrowsMessage;

constexpr Link kOneLane{.width = 1, .speed = Speed::kXdr};

Fabric built(const FabricBuilder& builder) {
  Warnings warnings;
  return builder.build(warnings);
}

/// What `gen` makes, with four chips for each switch and four ports for each adapter.
FabricBuilder four_planes(std::string_view shape) {
  const Fabric flat = fabric_of(gen_text(shape));
  FabricBuilder builder;
  IdVector<NodeId, std::vector<DraftId>> parts(flat.nodes().size());
  std::size_t lid = 0;
  for (const NodeId id : flat.nodes()) {
    const Guid guid{0x1000 * (id.index() + 1)};
    const std::string& name = flat.node(id).description;
    if (!flat.as_switch(id).valid()) {
      parts[id].assign(4, builder.add_node({NodeKind::kCa, guid, guid, 4, name}));
      ++lid;
      for (std::size_t k = 1; k <= 4; ++k) builder.set_address({parts[id][0], PortNumber(k)}, {guid, lid});
      continue;
    }
    for (std::size_t k = 1; k <= 4; ++k) {
      parts[id].push_back(builder.add_node(
          {NodeKind::kSwitch, Guid{raw(guid) + k}, guid, 148, fmt::format("MF0;{}:Q3400_RA/U{}", name, k)}));
      builder.set_address({parts[id].back(), kManagementPort}, {.lid = ++lid});
    }
  }
  for (std::size_t k = 0; k < 4; ++k) {
    const auto end = [&](PortId id) {
      const Port& port = flat.port(id);
      return DraftPort{parts[port.node][k], flat.as_switch(port.node).valid() ? port.number : PortNumber(k + 1)};
    };
    for (const PortId cable : flat.cables()) builder.connect(end(cable), end(flat.port(cable).peer), kOneLane);
  }
  return builder;
}

Fabric planes_without(const Fabric& fabric, std::string_view set) {
  Equipment gone;
  NameIndex(fabric).add_equipment(set, gone);
  return built(to_builder(fabric, gone));
}

DraftId draft_called(const FabricBuilder& builder, std::string_view description) {
  const auto found = std::ranges::find(builder.nodes, description,
                                       [](const auto& draft) -> std::string_view { return draft.node.description; });
  return DraftId(static_cast<std::size_t>(found - builder.nodes.begin()));
}

DraftId chip(const FabricBuilder& builder, std::string_view box, std::size_t plane) {
  return draft_called(builder, fmt::format("MF0;{}:Q3400_RA/U{}", box, plane));
}

Routing routed_planes(const Fabric& fabric, const pipeline::RouteRequest& request = {}) {
  const pipeline::RouteResult result = pipeline::route(fabric, request);
  if (!result.verified || result.verified->verdict() != verify::Verdict::kSafe) throw std::runtime_error("not safe");
  return result.verified->routing();
}

/// What the naive walker finds in each plane.
std::vector<NaiveResult> walk_each_plane(const Fabric& fabric, const Routing& routing, Pairs pairs) {
  std::vector<NaiveResult> results;
  for (const std::vector<SwitchId>& island : fabric.islands().switches) {
    const Fabric plane = island_as_fabric(fabric, island);
    results.push_back(walk_every_pair(plane, carry_over(fabric, routing, plane), pairs));
  }
  return results;
}

bool arrives_in_plane(const Fabric& fabric, const Routing& routing, EndpointId from, const Endpoint& to) {
  SwitchId at = fabric.endpoint(from).home;
  for (std::size_t hops = 0; hops < fabric.switches().size(); ++hops) {
    const PortId out = fabric.port_id(at, routing.tables.port(at, to.lid));
    if (!out.valid() || !fabric.port(out).peer.valid()) return false;
    at = fabric.peer_switch(out);
    if (!at.valid()) return fabric.port(fabric.port(out).peer).node == to.node;
  }
  return false;
}

std::uint64_t pairs_lost_in_some_plane(const Fabric& fabric, const Routing& routing) {
  std::uint64_t lost = 0;
  for (const EndpointId from : fabric.hosts()) {
    for (const EndpointId to : fabric.hosts()) {
      const auto arrives = [&](EndpointId id) { return arrives_in_plane(fabric, routing, id, fabric.endpoint(to)); };
      lost += from != to && !std::ranges::all_of(fabric.planes(from).to_vector(), arrives) ? 1U : 0U;
    }
  }
  return lost;
}

std::vector<std::string> findings_of(const Fabric& fabric, lint::LintKind kind) {
  std::vector<std::string> messages;
  for (const lint::LintFinding& finding : lint::lint(fabric)) {
    if (finding.kind != kind) continue;
    for (const lint::LintCase& one : finding.cases) messages.push_back(one.message);
  }
  return messages;
}

class PlaneCommands : public CommandTest {
 protected:
  static std::string sample(std::string_view name) {
    return source_path("tests/cases/xdr-planes/") + std::string(name);
  }
};

TEST_F(PlaneCommands, SharedLidsMakeOneChassisOfFourPlanes) {
  for (const char* name : {"shared-lid.topo", "shared-lid-and-guid.topo"}) {
    const json info = report({"info", sample(name)});
    EXPECT_EQ(json::array({info["switches"], info["hosts"], info["planes"], info["islands"][3]["plane"]}),
              json::array({4, 2, 4, 4}));
    EXPECT_EQ(info["chassis"], json::parse(R"([{"name": "sw1", "guid": "0x0000aa000000f000", "switches": 4}])"));
    EXPECT_THAT(report({"lint", sample(name)})["findings"], IsEmpty());
    const Outcome outcome = ibweave({"route", sample(name), "-o", "tables"});
    EXPECT_THAT(outcome, testing::FieldsAre(0, Not(HasSubstr("opensm -R")), ""));
    const json check = report({"check", sample(name), "tables", "--all", "--expect", "gpu[1-2]"});
    EXPECT_EQ(json::array({check["verdict"], check["host_pairs"], check["disconnected_host_pairs"]}),
              json::array({"safe", 2, 0}));
    EXPECT_THAT(report({"trace", sample(name), "tables", "gpu1", "gpu2"})["paths"], SizeIs(8));
    EXPECT_THAT(report({"trace", sample(name), "tables", "gpu1", "sw1/U3"})["paths"], SizeIs(2));
  }
}

TEST_F(PlaneCommands, OwnLidsLeaveFourIslands) {
  const json info = report({"info", sample("own-lids.topo")});
  EXPECT_EQ(json::array({info["hosts"], info["planes"], info["islands"].size()}), json::array({8, 1, 4}));
  EXPECT_THAT(findings_of(fabric_of(read_file(sample("own-lids.topo"))), lint::LintKind::kIsland), SizeIs(3));
}

TEST_F(PlaneCommands, CheckFindsAFaultOrAGapInTheLastPlane) {
  dir.write("f", topology_text(built(four_planes("tree --radix 4"))));
  ASSERT_EQ(report({"route", "f", "--no-guids", "-o", "t"})["max_routes"], 6);
  EXPECT_EQ(report({"check", "f", "t"})["verdict"], "safe");
  const std::string dump = dir.read("t/opensm-lfts.dump");
  const std::size_t last_table = dump.rfind("Unicast lids");
  dir.write("short", dump.substr(0, last_table));
  EXPECT_EQ(report({"check", "f", "short"}, 3)["verdict"], "unproven");
  dir.write("empty", dump.substr(0, dump.find('\n', last_table)) + "\n0 lids dumped\n");
  EXPECT_EQ(report({"check", "f", "empty"}, 1)["verdict"], "unsafe");
  EXPECT_EQ(report({"route", "f", "--from", "empty"})["verdict"], "safe");
}

TEST_F(PlaneCommands, OthersRefuse) {
  const std::string file = sample("shared-lid.topo");
  ASSERT_EQ(ibweave({"route", file, "-o", "t"}).status, 0);
  const std::vector<Arguments> commands = {
      {"score", file, "t"},           {"flows", file, "t", "--from", "gpu1", "--to", "gpu2"},
      {"diff", file, "t", "t"},       {"whatif", file, "--each", "switch"},
      {"report", file, "-o", "page"}, {"linktest", "plan", file, "t", "-o", "plan"},
      {"export", "slurm", file},      {"export", "ranks", file, "t"}};
  for (const Arguments& command : commands) {
    EXPECT_THAT(ibweave(command), testing::FieldsAre(2, "", HasSubstr("has 4 planes, which this command cannot")));
  }
}

TEST(Planes, KeepTheirOneLidWhenLidsAreAssigned) {
  FabricBuilder builder = four_planes("tree --radix 4");
  for (FabricBuilder::DraftAddress& given : builder.addresses) given.address = {};
  const Fabric fresh = built(builder);
  builder = four_planes("tree --radix 4");
  for (FabricBuilder::DraftCable& cable : builder.cables) cable.link = {};
  for (FabricBuilder::DraftAddress& given : builder.addresses) given.address.guid = {};
  Warnings warnings;
  for (const Fabric& fabric : {fresh, pipeline::with_lmc(built(builder), 2, warnings)}) {
    ASSERT_THAT(fabric.hosts(), SizeIs(8));
    for (const EndpointId id : fabric.hosts_in_every_plane()) {
      EXPECT_EQ(fabric.planes(id).size(), 4);
      EXPECT_EQ(fabric.owner(fabric.endpoint(id).lid), fabric.planes(id)[0]);
    }
    EXPECT_THAT(walk_each_plane(fabric, routed_planes(fabric), Pairs::kAll),
                testing::Each(testing::Property(&NaiveResult::safe, true)));
  }
}

TEST(Planes, AreNotJoinedByTheManagementRing) {
  FabricBuilder builder = four_planes("tree --radix 4");
  for (std::size_t k = 1; k <= 4; ++k) {
    builder.connect({chip(builder, "leaf0", k), PortNumber(146)}, {chip(builder, "leaf0", k % 4 + 1), PortNumber(147)},
                    kOneLane);
  }
  Warnings warnings;
  EXPECT_THAT(builder.build(warnings).islands().switches, SizeIs(4));
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("left out 4 cables between FNM ports")));
  builder.connect({chip(builder, "leaf0", 1), PortNumber(9)}, {chip(builder, "leaf1", 2), PortNumber(9)}, kOneLane);
  EXPECT_THAT([&] { built(builder); }, ThrowsMessage<InputError>(HasSubstr("cables join their switches")));
}

TEST(Planes, AreNoExcuseForADuplicateLid) {
  FabricBuilder builder = four_planes("tree --radix 4");
  for (FabricBuilder::DraftCable& cable : builder.cables) cable.link = {.width = 4, .speed = Speed::kNdr};
  for (FabricBuilder::DraftAddress& given : builder.addresses) given.address.guid = {};
  EXPECT_THAT([&] { built(builder); }, ThrowsMessage<InputError>(HasSubstr("is also that of")));
}

TEST(Planes, AreReadFromLinesWithoutNodeGuids) {
  const auto line = [](std::string_view own, std::string_view peer) {
    const auto end = [](std::string_view text) { return split(text, ","); };
    return fmt::format("{} \"{}\" {} {}[  ] ==( 1X 212.5 Gbps Active/  LinkUp)==> {} {} {}[  ] \"{}\" ( )\n",
                       end(own)[0], end(own)[1], end(own)[2], end(own)[3], end(peer)[0], end(peer)[2], end(peer)[3],
                       end(peer)[1]);
  };
  std::string text;
  for (const int k : {1, 2}) {
    for (const int host : {1, 2}) {
      const std::string chip = fmt::format("0x000000000000010{0},MF0;sw1:Q3400_RA/U{0},{0},{1}", k, host);
      const std::string adapter = fmt::format("0x000000000000020{0},gpu{0} mlx5_0,1{0},{1}", host, k);
      text += line(chip, adapter) + line(adapter, chip);
    }
  }
  const Fabric fabric = fabric_of(text);
  EXPECT_EQ(std::tuple(fabric.switches().size(), fabric.hosts().size(), fabric.plane_count()), std::tuple(2, 2, 2));
}

TEST(Planes, AreEachRoutedSafelyByEveryEngine) {
  const Fabric tree = built(four_planes("tree --radix 4"));
  const Fabric torus = planes_without(built(four_planes("torus 5x5 --hosts 1")), "sw0.0/U1,sw2.3/U3:2");
  for (const auto& [fabric, engine] :
       {std::pair(&tree, "auto"), {&tree, "ftree"}, {&tree, "minhop"}, {&torus, "auto"}}) {
    const Routing routing = routed_planes(*fabric, {.auto_options = {.lanes = 4},
                                                    .engines = engine_chain(engine),
                                                    .groups = {pipeline::group_of_all_hosts(*fabric)}});
    for (const NaiveResult& plane : walk_each_plane(*fabric, routing, Pairs::kBothHosts)) EXPECT_TRUE(plane.safe());
    EXPECT_THAT(routing.host_order, testing::UnorderedElementsAreArray(fabric->hosts()));
    EXPECT_THAT(routing.multicast, SizeIs(1));
  }
  EXPECT_THAT(pipeline::route(torus, {.engines = engine_chain("lash")}).refusals,
              ElementsAre(testing::Field(&pipeline::EngineRefusal::reason, HasSubstr("plane"))));
}

TEST(Planes, AreRepairedWithoutTouchingTheOthers) {
  const Fabric whole = built(four_planes("tree --radix 6"));
  const Fabric cut = planes_without(whole, "leaf0/U3:4");
  const Routing before = carry_over(whole, routed_planes(whole), cut);
  EXPECT_EQ(verify::verify(cut, before).verdict(verify::Traffic::kBetweenHosts), verify::Verdict::kUnsafe);
  const Routing after = routed_planes(cut, {.previous = &before, .repair = {.max_changes = 0}});
  for (const SwitchId id : cut.switches()) {
    if (cut.node(id).description.ends_with("U3")) continue;
    EXPECT_TRUE(std::ranges::equal(before.tables.row(id), after.tables.row(id)));
  }
}

TEST(Planes, VerifierAgreesWithWalkingEveryPlane) {
  const Fabric fabric = built(four_planes("torus 3x3 --hosts 2"));
  const Routing sound = routed_planes(fabric);
  Random random(1);
  std::size_t unsafe = 0;
  for (std::size_t trial = 0; trial < 40; ++trial) {
    Routing routing = sound;
    for (std::size_t i = 0; i < trial; ++i) {
      const Lid lid = fabric.endpoint(fabric.hosts()[random.below(3)]).lid;
      routing.tables.set(SwitchId(random.below(fabric.switches().size())), lid, PortNumber(random.below(8)));
    }
    const verify::Verification found = verify::verify(fabric, routing);
    const std::vector<NaiveResult> planes = walk_each_plane(fabric, routing, Pairs::kBothHosts);
    const verify::TrafficReport& hosts = found.of(verify::Traffic::kBetweenHosts);
    EXPECT_EQ(hosts.pairs, 18 * 17);
    EXPECT_EQ(hosts.unreachable_pairs, pairs_lost_in_some_plane(fabric, routing));
    EXPECT_EQ(!hosts.credit_loop.empty(), std::ranges::any_of(planes, &NaiveResult::credit_loop));
    unsafe += found.verdict(verify::Traffic::kBetweenHosts) == verify::Verdict::kUnsafe ? 1U : 0U;
  }
  EXPECT_GT(unsafe, 30);
}

TEST(Planes, ALoopInOnePlaneSpoilsTheTablesAndTheUpdate) {
  const Fabric fabric = built(four_planes("torus 5x5 --hosts 1"));
  const Routing sound = routed_planes(fabric);
  const Routing shortest = pipeline::route(fabric, {.engines = engine_chain("minhop")}).verified.value().routing();
  Routing mixed = sound;
  const std::vector<SwitchId> last_plane = fabric.islands().switches.back();
  for (const SwitchId id : last_plane) std::ranges::copy(shortest.tables.row(id), mixed.tables.row(id).begin());
  const verify::TrafficReport hosts = verify::verify(fabric, mixed).of(verify::Traffic::kBetweenHosts);
  EXPECT_EQ(hosts.unreachable_pairs, 0);
  EXPECT_THAT(hosts.credit_loop, Not(IsEmpty()));
  EXPECT_EQ(verify::judge_mixtures(fabric, sound, mixed).verdict, verify::Verdict::kUnsafe);
  EXPECT_EQ(verify::judge_mixtures(fabric, sound, sound).verdict, verify::Verdict::kSafe);
}

TEST(Planes, AGroupThatOnePlaneLacksIsUnproven) {
  const Fabric fabric = built(four_planes("tree --radix 4"));
  Routing routing = routed_planes(fabric, {.groups = {pipeline::group_of_all_hosts(fabric)}});
  std::erase_if(routing.multicast.at(0).ports,
                [&](PortId id) { return fabric.node(fabric.port(id).node).description.ends_with("U2"); });
  EXPECT_EQ(verify::verify(fabric, routing).verdict(verify::Traffic::kBetweenHosts), verify::Verdict::kUnproven);
}

TEST(Planes, HostsThatOnePlaneDoesNotJoinAreDisconnected) {
  const Fabric whole = built(four_planes("tree --radix 4"));
  const auto disconnected = [](const Fabric& fabric) {
    return verify::verify(fabric, routed_planes(fabric)).of(verify::Traffic::kBetweenHosts).disconnected_pairs;
  };
  EXPECT_EQ(disconnected(whole), 0);
  EXPECT_EQ(disconnected(planes_without(whole, "node00000:1")), 2 * 7);
  EXPECT_EQ(disconnected(planes_without(whole, "leaf1/U2:[3-4]")), 2 * 2 * 6);
}

/// Sends `lid` to and fro between two chips of the second plane.
void make_loop(const Fabric& fabric, Lid lid, Routing& routing) {
  const PortId up = NameIndex(fabric).cable("leaf1/U2:3");
  for (const PortId end : {up, fabric.port(up).peer}) {
    routing.tables.set(fabric.as_switch(fabric.port(end).node), lid, fabric.port(end).number);
  }
}

TEST(Planes, ALidMayBeLostButNotLoopInAPlaneThatLacksItsOwner) {
  const Fabric whole = built(four_planes("tree --radix 4"));
  for (const char* gone : {"node00000:2", "node00000:[2-4]", "leaf0/U2:[3-4]"}) {
    const Fabric fabric = planes_without(whole, gone);
    const Lid lid = fabric.endpoint(NameIndex(fabric).endpoint("node00000")).lid;
    const Routing sound = routed_planes(fabric);
    EXPECT_EQ(
        verify::verify(fabric, carry_over(whole, routed_planes(whole), fabric)).verdict(verify::Traffic::kBetweenHosts),
        verify::Verdict::kSafe);

    Routing looping = sound;
    make_loop(fabric, lid, looping);
    const verify::TrafficReport hosts = verify::verify(fabric, looping).of(verify::Traffic::kBetweenHosts);
    EXPECT_EQ(hosts.unreachable_pairs, 2) << gone;
    EXPECT_THAT(hosts.faults, ElementsAre(testing::Field(&verify::Fault::fate, verify::Fate::kForwardingLoop))) << gone;
    EXPECT_EQ(verify::judge_mixtures(fabric, looping, sound).verdict, verify::Verdict::kUnsafe) << gone;

    Routing partial = sound;
    partial.tables.set_partial(fabric.as_switch(NameIndex(fabric).node("leaf1/U2")), true);
    EXPECT_EQ(verify::verify(fabric, partial).verdict(verify::Traffic::kBetweenHosts), verify::Verdict::kUnproven)
        << gone;
  }
}

TEST_F(PlaneCommands, AHostDownToOnePlaneIsNotReachedInEveryPlane) {
  const Fabric fabric = planes_without(built(four_planes("tree --radix 4")), "node00000:[2-4]");
  dir.write("f", topology_text(fabric));
  EXPECT_EQ(report({"route", "f", "-o", "t"})["disconnected_host_pairs"], 2 * 7);
  EXPECT_THAT(ibweave({"check", "f", "t"}),
              testing::FieldsAre(0, Not(HasSubstr("in every plane")), HasSubstr("no cables join 14 host pairs")));
  EXPECT_THAT(report({"trace", "f", "t", "node00007", "node00000"}, 1)["paths"], SizeIs(5));

  FabricBuilder builder = to_builder(fabric);
  for (FabricBuilder::DraftCable& cable : builder.cables) {
    if (cable.far.node == draft_called(builder, "node00000 HCA-1")) cable.link = {.width = 4, .speed = Speed::kNdr};
  }
  dir.write("ordinary", topology_text(built(builder)));
  EXPECT_THAT(ibweave({"check", "ordinary", "t"}), testing::FieldsAre(0, Not(HasSubstr("in every plane")), ""));
}

TEST(Planes, ShareABudgetOfChangesByNeed) {
  const Fabric whole = built(four_planes("tree --radix 8"));
  const auto changes = [&](std::string_view returned, std::uint64_t budget) {
    const Fabric cut = planes_without(whole, returned);
    const Routing before = carry_over(cut, routed_planes(cut), whole);
    const Routing after = routed_planes(whole, {.previous = &before, .repair = {.max_changes = budget}});
    return count_changed_entries(whole, before.tables, after.tables);
  };
  for (const char* returned : {"leaf0/U1:5", "leaf0/U4:5", "leaf0/U[1-4]:5"}) {
    const std::uint64_t wanted = changes(returned, 100'000);
    ASSERT_GE(wanted, 4);
    EXPECT_EQ(changes(returned, wanted), wanted) << returned;
    EXPECT_THAT(changes(returned, wanted / 2), AllOf(testing::Le(wanted / 2), testing::Gt(wanted / 4))) << returned;
  }
}

TEST(Planes, AreEightAtMost) {
  const auto with_planes = [](std::size_t count) {
    FabricBuilder builder;
    const DraftId adapter = builder.add_node({NodeKind::kCa, Guid{0x1000}, Guid{}, count, "gpu"});
    for (std::size_t k = 1; k <= count; ++k) {
      const DraftId one = builder.add_node({NodeKind::kSwitch, Guid{k}, Guid{}, 1, "chip"});
      builder.connect({one, PortNumber(1)}, {adapter, PortNumber(k)}, kOneLane);
    }
    return built(builder).plane_count();
  };
  EXPECT_EQ(with_planes(8), 8);
  EXPECT_THAT([&] { with_planes(9); }, ThrowsMessage<InputError>(HasSubstr("has over 8 planes")));
}

TEST(Planes, LintNamesThoseThatDiffer) {
  const Fabric whole = built(four_planes("tree --radix 8"));
  EXPECT_THAT(lint::lint(whole, {&whole}), IsEmpty());
  EXPECT_THAT(findings_of(planes_without(whole, "node00003:1"), lint::LintKind::kUnevenPlanes),
              ElementsAre(AllOf(HasSubstr("node00003"), HasSubstr("only 3 of 4 planes"))));
  EXPECT_THAT(findings_of(planes_without(whole, "leaf2/U4:5"), lint::LintKind::kUnevenPlanes),
              ElementsAre(AllOf(HasSubstr("leaf2"), HasSubstr("only 3 of 4 planes"))));
  EXPECT_THAT(findings_of(planes_without(whole, "leaf1/U2:[5-8]"), lint::LintKind::kIsland),
              ElementsAre(HasSubstr("leaf1:Q3400_RA/U2\", with 4 hosts")));

  FabricBuilder builder = four_planes("tree --radix 8");
  const DraftId crossed = draft_called(builder, "node00001 HCA-1");
  for (FabricBuilder::DraftCable& cable : builder.cables) {
    if (cable.far.node == crossed) cable.far.number = PortNumber(5 - cable.far.number.index());
  }
  for (auto& [port, address, origin] : builder.addresses) {
    if (port.node == draft_called(builder, "node00002 HCA-1")) address = {.lid = 900 + port.number.index()};
  }
  EXPECT_THAT(findings_of(built(builder), lint::LintKind::kUnevenPlanes),
              ElementsAre(HasSubstr("is in plane 4, not 1"), HasSubstr("have different LIDs")));
}

}  // namespace
}  // namespace ibweave::test
