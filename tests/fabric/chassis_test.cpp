#include "fabric/chassis.h"

#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "boxes.h"
#include "fabric/name_index.h"
#include "generate/families.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

constexpr Guid kEast{0xe000};
constexpr Guid kWest{0xf000};

void give_system_guid(Node& chip) {
  if (chip.description.starts_with("MF0;east")) chip.system_guid = kEast;
  if (chip.description.starts_with("MF0;west")) chip.system_guid = kWest;
}

Fabric directors() { return with_switches(generate::generate(two_directors()), give_system_guid); }

std::vector<std::string> descriptions_in(const Fabric& fabric, std::string_view set) {
  Equipment equipment;
  NameIndex(fabric).add_equipment(set, equipment);
  std::vector<std::string> found;
  for (const NodeId id : equipment.nodes) found.push_back(fabric.node(id).description);
  return found;
}

TEST(ChipName, IsReadFromTheDescription) {
  const auto parts = [](const char* description) {
    const Node node{.kind = NodeKind::kSwitch, .description = description};
    const ChipName name = chip_name(node);
    return fmt::format("{}|{}|{}|{}", name.chassis, name.model, name.slot(), name.position);
  };
  EXPECT_EQ(parts("MF0;core-1:CS7500/L11/U2"), "core-1|CS7500|L11|L11/U2");
  EXPECT_EQ(parts(" MF0;sw1:Q3400_RA/U4 "), "sw1|Q3400_RA||U4");
  EXPECT_EQ(parts("core1/S01/U1"), "core1||S01|S01/U1");
  for (const char* other : {"", "/U1", "MF0;:CS7500/L01/U1", "MF0;sw1:Q3400_RA/U2/RT", "leaf/Upper", "Quantum"}) {
    EXPECT_EQ(parts(other), "|||") << other;
  }
}

TEST(Chassis, IsKnownByNameOrByGuid) {
  EXPECT_THAT(find_chassis(directors()),
              ElementsAre(FieldsAre("east", kEast, SizeIs(8)), FieldsAre("west", kWest, SizeIs(8))));
  EXPECT_THAT(find_chassis(generate::generate(two_directors())),
              ElementsAre(FieldsAre("east", Guid{}, SizeIs(8)), FieldsAre("west", Guid{}, SizeIs(8))));
  const Fabric nameless =
      with_switches(directors(), [](Node& chip) { chip.description = "Quantum Mellanox Technologies"; });
  EXPECT_THAT(find_chassis(nameless), ElementsAre(FieldsAre("chassis@0x000000000000e000", kEast, SizeIs(8)),
                                                  FieldsAre("chassis@0x000000000000f000", kWest, SizeIs(8))));
  EXPECT_THAT(descriptions_in(nameless, "chassis@0x000000000000e000"), SizeIs(8));
}

TEST(Chassis, TwoOfOneNameAreToldApartByGuid) {
  const Fabric twins = with_switches(directors(), [](Node& chip) {
    if (chip.system_guid == kWest) chip.description.replace(4, 4, "east");
  });
  EXPECT_THAT(find_chassis(twins), ElementsAre(FieldsAre("east@0x000000000000e000", kEast, SizeIs(8)),
                                               FieldsAre("east@0x000000000000f000", kWest, SizeIs(8))));
  EXPECT_THAT(descriptions_in(twins, "east@0x000000000000f000/L01"), SizeIs(2));
  EXPECT_THAT([&] { descriptions_in(twins, "east"); }, ThrowsMessage<InputError>(HasSubstr("ambiguous")));
}

TEST(Chassis, NamesOverruleAGuidThatAllSwitchesHave) {
  const Fabric fabric = with_switches(directors(), [](Node& chip) { chip.system_guid = kEast; });
  EXPECT_THAT(find_chassis(fabric),
              ElementsAre(FieldsAre("east", Guid{}, SizeIs(8)), FieldsAre("west", Guid{}, SizeIs(8))));
}

TEST(Chassis, IsNotMadeOfUnrelatedSwitches) {
  const Fabric small = fabric_of(gen_text("tree --radix 4"));
  for (const char* name : {"MF0;switch:SX6036/U1", "SwitchX -  Mellanox Technologies", ""}) {
    for (const Guid guid : {Guid{}, Guid{UINT64_MAX}}) {
      const auto alike = [&](Node& chip) { std::tie(chip.description, chip.system_guid) = std::pair(name, guid); };
      EXPECT_THAT(find_chassis(with_switches(small, alike)), IsEmpty()) << name;
    }
  }
  const Fabric large = fabric_of(gen_text("tree --radix 8 --levels 3"));
  EXPECT_THAT(find_chassis(with_switches(large, [](Node& chip) { chip.system_guid = kEast; })), IsEmpty());
  const auto leaves_alike = [](Node& chip) {
    if (chip.description.starts_with("leaf")) chip.system_guid = kEast;
  };
  EXPECT_THAT(find_chassis(with_switches(large, leaves_alike)), IsEmpty());
}

TEST(Chassis, IsNotMadeOfSwitchesNamedByWhereTheyStand) {
  const Fabric tree = fabric_of(gen_text("tree --radix 4"));
  for (const auto& [leaves, spines, first] : {std::tuple("rack1", "rack2", 10),
                                              {"rack1", "rack2", 1},
                                              {"hall1/rack1", "hall1/rack2", 40},
                                              {"hall1/rack1", "hall2/rack1", 1}}) {
    std::map<std::string_view, int> next = {{leaves, first}, {spines, first}};
    const auto by_place = [&, leaves = leaves, spines = spines](Node& chip) {
      const std::string_view place = chip.description.starts_with("leaf") ? leaves : spines;
      chip.description = fmt::format("{}/U{}", place, next[place]++);
    };
    EXPECT_THAT(find_chassis(with_switches(tree, by_place)), IsEmpty()) << leaves << first;
  }
}

TEST(Chassis, IsKnownBySlotNamesThatTheWiringBearsOut) {
  const auto bare = [](Node& chip) {
    chip.system_guid = chip.guid;
    if (const ChipName name = chip_name(chip); !name.chassis.empty()) {
      chip.description = fmt::format("{}/{}", name.chassis, name.position);
    }
  };
  EXPECT_THAT(find_chassis(with_switches(directors(), bare)),
              ElementsAre(FieldsAre("east", Guid{}, SizeIs(8)), FieldsAre("west", Guid{}, SizeIs(8))));
  const Fabric deep = generate::generate(
      generate::director_tree({.leaves = 12, .hosts = 4, .directors = 2, .radix = 8, .levels = 4, .storage = 2}, 1));
  EXPECT_THAT(find_chassis(with_switches(deep, bare)), SizeIs(2));
  const Fabric planes = fabric_of(read_file(source_path("tests/cases/xdr-planes/shared-lid.topo")));
  EXPECT_THAT(find_chassis(with_switches(planes, bare)), ElementsAre(FieldsAre("sw1", Guid{}, SizeIs(4))));
}

TEST(ChassisCommands, OpensmsListsTakeNames) {
  const TempDir dir;
  const Fabric fabric = directors();
  dir.write("f", topology_text(fabric));
  const auto route_with = [&](const char* engine, const char* flag, const std::string& lines) {
    dir.write("list", lines);
    return run_ibweave({"route", "f", "-R", engine, flag, "list", "-o", "t", "--allow-unsafe"},
                       {.directory = dir.path()});
  };
  for (const auto& [engine, flag, set] : {std::tuple("updn", "-a", "*/S0?"),
                                          {"auto", "-a", "east/S[01-02],west/S*"},
                                          {"ftree", "-u", "node*"},
                                          {"auto", "-u", "node0000?"},
                                          {"auto", "-G", "node00001"}}) {
    std::string guids;
    for (const EndpointId id : NameIndex(fabric).endpoints(set)) guids += to_string(fabric.endpoint(id).guid) + "\n";
    ASSERT_EQ(route_with(engine, flag, guids).status, 0) << set;
    const std::string by_guid = dir.read("t/opensm-lfts.dump");
    EXPECT_EQ(route_with(engine, flag, fmt::format("{} # a comment\n", set)).status, 0) << set;
    EXPECT_EQ(dir.read("t/opensm-lfts.dump"), by_guid) << set;
  }
  EXPECT_THAT(route_with("auto", "-a", "east\n1\nnode*\n").err,
              testing::AllOf(HasSubstr("list:2: ignored 0x0000000000000001"), HasSubstr("list:3: ignored 'node*'")));
  EXPECT_THAT(route_with("auto", "-u", "north\n"), FieldsAre(2, "", HasSubstr("list:1: 'north' is not a GUID")));
}

TEST(Chassis, MayHaveThreeLevelsIfMostHostsAreOutside) {
  generate::Blueprint plan = generate::fat_tree({{1, 4, 8}, {4, 4}});
  const std::vector<DraftId> chips = plan.all(Role::kSwitch);
  const DraftId outside = plan.add_switch("outside");
  plan.connect(outside, chips.front());
  plan.add_hosts(outside, 40);
  const Fabric fabric = with_switches(generate::generate(plan), [](Node& chip) {
    if (chip.description != "outside") chip.system_guid = kEast;
  });
  EXPECT_THAT(find_chassis(fabric), ElementsAre(FieldsAre(testing::_, kEast, SizeIs(80))));
}

TEST(NamedSets, HoldChassisSlotsAndChips) {
  const Fabric fabric = directors();
  EXPECT_THAT(descriptions_in(fabric, "west"), SizeIs(8));
  EXPECT_EQ(descriptions_in(fabric, "0xf000"), descriptions_in(fabric, "west"));
  EXPECT_THAT(descriptions_in(fabric, "east/L02"), ElementsAre("MF0;east:CS7500/L02/U1", "MF0;east:CS7500/L02/U2"));
  EXPECT_THAT(descriptions_in(fabric, "east/L[01-03],west/S01"), SizeIs(7));
  const NameIndex names(fabric);
  EXPECT_EQ(names.cable("east/L02/U2:1"), names.cable("MF0;east:CS7500/L02/U2:1"));
  EXPECT_THAT(names.endpoints("east"), SizeIs(8));
  EXPECT_THAT([&] { return names.endpoint("east"); }, ThrowsMessage<InputError>(HasSubstr("ambiguous")));
  EXPECT_THAT([&] { return names.hosts("east"); }, ThrowsMessage<InputError>(HasSubstr("is not a host")));
  EXPECT_THAT([&] { return names.endpoints("east/L04"); }, ThrowsMessage<InputError>(HasSubstr("nothing")));
}

TEST(NamedSets, HoldGlobs) {
  const Fabric fabric = directors();
  EXPECT_THAT(descriptions_in(fabric, "leaf?"),
              ElementsAre("MF0;leaf7:MQM8700/U1", "MF0;leaf8:MQM8700/U1", "MF0;leaf9:MQM8700/U1"));
  EXPECT_EQ(descriptions_in(fabric, "leaf*"), descriptions_in(fabric, "leaf[7-12]"));
  EXPECT_THAT(descriptions_in(fabric, "*/S0[1-2]"), SizeIs(4));
  EXPECT_THAT(descriptions_in(fabric, "MF0;*:CS7500/L*"), SizeIs(12));
  const NameIndex names(fabric);
  EXPECT_THAT(names.endpoints("*"), SizeIs(fabric.endpoints().size()));
  EXPECT_EQ(names.hosts("*"), names.hosts("node[00000-00011]"));
  EXPECT_THAT([&] { return names.hosts("leaf*"); }, ThrowsMessage<InputError>(HasSubstr("is not a host")));
  EXPECT_THAT([&] { return names.endpoints("north*"); }, ThrowsMessage<InputError>(HasSubstr("nothing")));
}

TEST(NamedSets, LeaveOlderNamesTheirMeaning) {
  generate::Blueprint plan = two_directors();
  plan.rename(plan.find("node00000"), "node*");
  plan.rename(plan.find("node00001"), "east/L01");
  const Fabric plain = generate::generate(plan);
  const Guid chip = plain.node(NameIndex(plain).node("west/S01")).guid;
  const Fabric fabric = with_switches(plain, [&](Node& node) {
    if (node.description.starts_with("MF0;west")) node.system_guid = chip;
  });
  EXPECT_THAT(descriptions_in(fabric, "node*"), ElementsAre("node*"));
  EXPECT_THAT(descriptions_in(fabric, "east/L01"), ElementsAre("east/L01"));
  EXPECT_THAT(descriptions_in(fabric, to_string(chip)), ElementsAre("MF0;west:CS7500/S01/U1"));
}

TEST(ChassisCommands, InfoShowsThemAndOptionsTakeThem) {
  const TempDir dir;
  dir.write("f", topology_text(directors()));
  const auto ibweave = [&](const Arguments& arguments) { return run_ibweave(arguments, {.directory = dir.path()}); };
  const auto json = [&](const Arguments& arguments) {
    return nlohmann::json::parse(ibweave(arguments + Arguments{"--json"}).out);
  };
  EXPECT_THAT(ibweave({"info", "f"}).out, HasSubstr("east: 8 switches in 5 slots, system GUID 0x000000000000e000\n"));
  EXPECT_EQ(json({"info", "f"})["chassis"][1],
            (nlohmann::json{{"name", "west"}, {"guid", "0x000000000000f000"}, {"switches", 8}}));
  ASSERT_EQ(ibweave({"route", "f", "--avoid", "east", "-o", "tables"}).status, 0);
  EXPECT_THAT(ibweave({"flows", "f", "tables", "--from", "node*", "--to", "node*", "--top", "99"}).out,
              testing::AllOf(HasSubstr("west"), testing::Not(HasSubstr("east"))));
  EXPECT_EQ(json({"whatif", "f", "--remove", "*/L01"})["lost_hosts"].size(), 4);
  EXPECT_EQ(json({"check", "f", "tables", "--expect", "node*,west/L03,gpu*"})["missing_hosts"],
            nlohmann::json::array({"gpu*"}));
}

TEST(ChassisCommands, FindThoseOfRealSites) {
  SKIP_WITHOUT_REAL_FILES();
  const auto sizes = [](const char* file) {
    std::vector<std::size_t> found;
    for (const Chassis& chassis : find_chassis(fabric_of(read_file(real_path(file))))) {
      found.push_back(chassis.switches.size());
    }
    return found;
  };
  EXPECT_THAT(sizes("ibnetdiscover/ufm-director.txt"), ElementsAre(60, 60, 60, 60));
  EXPECT_THAT(sizes("ibnetdiscover/topograph-ndr.txt"), IsEmpty());
}

}  // namespace
}  // namespace ibweave::test
