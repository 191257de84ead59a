#include <regex>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "boxes.h"
#include "fabric/describe.h"
#include "fabric/name_index.h"
#include "generate/families.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Namesakes, GetTheirGuidEvenOnceTheOtherIsGone) {
  generate::Blueprint plan = generate::fat_tree({{2, 2}, {2}});
  plan.rename(plan.find("spine1"), " spine0 ");
  const Fabric fabric = generate::generate(plan);
  const std::vector<NodeId> twins = find_namesakes(fabric).at(0);
  const std::string name = "\"spine0\" " + to_string(fabric.node(twins[0]).guid);
  EXPECT_EQ(name_of(fabric, twins[0]), name);
  EXPECT_EQ(name_of(fabric, fabric.ports(twins[0])[2]), name + " port 2");
  EXPECT_EQ(name_of(fabric, NameIndex(fabric).node("leaf0")), "\"leaf0\"");
  Warnings warnings;
  const Fabric rest = to_builder(fabric, {.nodes = {twins[1]}}).build(warnings);
  EXPECT_EQ(name_of(rest, rest.find_node(fabric.node(twins[0]).guid)), name);
}

/// Each description once on a host, and those of `twice` on a switch with a label too.
Fabric oddly_named() {
  generate::Blueprint plan;
  const DraftId top = plan.add_switch("top");
  for (const char* twice : {"MF0;a:b/U1", "a,b[1", "say \"x\" port 3", "red\x1b[31m\tx", "any*", "0x10", "7"}) {
    for (int i = 0; i < 2; ++i) plan.connect(top, plan.add_switch(twice));
    plan.rename(plan.add_host(top), std::string("host ") + twice);
  }
  plan.rename(plan.add_host(top), "");
  plan.connect(plan.add_host(top), top);
  FabricBuilder builder = to_builder(generate::generate(plan));
  for (const FabricBuilder::DraftCable& cable : builder.cables) builder.set_label(cable.far, "1/2/1");
  Warnings warnings;
  return builder.build(warnings);
}

TEST(PrintedNames, AreTakenBack) {
  const Fabric fabric = oddly_named();
  const NameIndex names(fabric);
  for (const NodeId id : fabric.nodes()) {
    for (const std::string& name : {name_of(fabric, id), unquoted_name_of(fabric, id)}) {
      Equipment equipment;
      names.add_equipment(name, equipment);
      EXPECT_THAT(equipment.nodes, ElementsAre(id)) << name;
      EXPECT_EQ(names.node(name), id) << name;
    }
  }
  for (const EndpointId id : fabric.endpoints()) EXPECT_EQ(names.endpoint(name_of(fabric, id)), id);
  for (const PortId id : fabric.ports()) {
    if (!fabric.port(id).peer.valid()) continue;
    Equipment equipment;
    names.add_equipment(name_of(fabric, id), equipment);
    EXPECT_THAT(equipment.cables, ElementsAre(id)) << name_of(fabric, id);
  }
}

TEST(PrintedNames, MustHaveTheGuidOfThatDescription) {
  const Fabric fabric = oddly_named();
  const NameIndex names(fabric);
  const std::string top = to_string(fabric.node(names.node("top")).guid);
  EXPECT_EQ(names.node("\"top\" (" + top + ")"), names.node("top"));
  EXPECT_THROW(static_cast<void>(names.node("\"any*\" " + top)), InputError);
  EXPECT_THROW(static_cast<void>(names.node("\"any*\"")), InputError);
}

TEST(Namesakes, HaveTheirGuidInEveryCommand) {
  const TempDir dir;
  const Fabric fabric = with_switches(fabric_of(gen_text("tree --radix 6 --fail-cables 1")),
                                      [](Node& chip) { chip.description = "twin"; });
  const std::string first = name_of(fabric, SwitchId(0));
  dir.write("f", topology_text(fabric));
  dir.write("none", "Unicast lids [0-1] of switch guid " + to_string(fabric.node(SwitchId(0)).guid) + " ('x'):\n");
  const std::vector<Arguments> commands = {{"route", "f", "-o", "t"},
                                           {"route", "f", "-R", "minhop", "-o", "u"},
                                           {"route", "f", "--avoid", first},
                                           {"check", "f", "none"},
                                           {"score", "f", "t"},
                                           {"trace", "f", "t", "node00000", "node00017"},
                                           {"trace", "f", "t", "node00000", "twin"},
                                           {"flows", "f", "t", "--from", "node*", "--to", "node*"},
                                           {"diff", "f", "t", "u"},
                                           {"whatif", "f", "--each", "cable"},
                                           {"whatif", "f", "--each", "switch"},
                                           {"export", "dot", "f"},
                                           {"export", "graphml", "f"},
                                           {"lint", "f"}};
  const std::regex bare(R"(twin(?!"?\s+0x[0-9a-f]{16}|' is ambiguous|": 0x))");
  for (const Arguments& command : commands) {
    const Outcome outcome = run_ibweave(command, {.directory = dir.path()});
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("twin")) << command[0];
    EXPECT_FALSE(std::regex_search(outcome.out + outcome.err, bare)) << outcome;
    EXPECT_THAT(outcome.out + outcome.err, Not(testing::ContainsRegex("0x[0-9a-f]{16} \\(?0x")));
  }
  for (const Arguments& command : {Arguments{"export", "slurm", "f"}, Arguments{"export", "slurm", "f", "--block"}}) {
    EXPECT_THAT(run_ibweave(command, {.directory = dir.path()}).out,
                testing::ContainsRegex("\n# twin_1 is 0x[0-9a-f]{16}\n[A-Za-z]+=twin_1 "));
  }
  ASSERT_EQ(run_ibweave({"report", "f", "-o", "page"}, {.directory = dir.path()}).status, 0);
  EXPECT_THAT(dir.read("page"), HasSubstr(",\"" + unquoted_name_of(fabric, NodeId(0)) + "\","));
}

TEST(Namesakes, KeepTheirGuidThroughShards) {
  const TempDir dir;
  const std::string fabric =
      dir.write("f", std::regex_replace(gen_text("tree --radix 4"), std::regex("\"spine[01]\""), "\"spine\""));
  const Outcome shard = run_ibweave({"whatif", fabric, "--each", "switch", "--shard", "1/1", "--json"});
  EXPECT_THAT(run_ibweave({"whatif", "--merge", dir.write("part", shard.out)}).out,
              testing::AllOf(HasSubstr("\"spine\" 0x"), HasSubstr("\"leaf0\"\n")));
}

TEST(Namesakes, ShardsThatDoNotMarkThemStillMerge) {
  const std::string folder = source_path("tests/cases/whatif-shards/");
  const Outcome merged = run_ibweave({"whatif", "--merge", folder + "part1.json", folder + "part2.json"});
  EXPECT_EQ(merged.status, 0) << merged;
  EXPECT_THAT(merged.out, testing::AllOf(HasSubstr("6 failures"), HasSubstr("\"spine\" 0x"),
                                         testing::Not(HasSubstr("\"spine\"\n")), HasSubstr("\"leaf0\"\n")));
}

TEST(Namesakes, ThatOneShardMarksAreMarkedInAll) {
  const TempDir dir;
  const std::string fabric =
      dir.write("f", std::regex_replace(gen_text("tree --radix 4"), std::regex("\"spine[01]\""), "\"spine\""));
  const auto shard = [&](const char* part) {
    return run_ibweave({"whatif", fabric, "--each", "cable", "--shard", part, "--json"}).out;
  };
  const std::string marked = dir.write("marked", shard("1/2"));
  const std::string bare =
      dir.write("bare", std::regex_replace(dir.read("marked"), std::regex(",\\s*\"shared_name\": true"), ""));
  const std::string second = dir.write("second", shard("2/2"));
  EXPECT_EQ(run_ibweave({"whatif", "--merge", bare, second}).out,
            run_ibweave({"whatif", "--merge", marked, second}).out);
}

}  // namespace
}  // namespace ibweave::test
