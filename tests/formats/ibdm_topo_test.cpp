// ibdm's .topo files and their system types.
#include "fabric_outline.h"
#include "sample_fabric.h"
#include "testing/process.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string kTopo = sample("ibdm_topo.two-leaves");

TEST(IbdmTopo, ReadsSingleChipSystems) {
  const Fabric fabric = fabric_of(kTopo);
  EXPECT_EQ(fabric.node(SwitchId(0)).port_count, 36);
  EXPECT_THAT(outline(fabric), testing::EndsWith(R"("leaf0" port 1 -> "h0" port 2 4xQDR
"leaf0" port 3 -> "leaf1" port 3 4xSDR
"leaf1" port 24 -> "h1" port 1 1xEDR
)"));
  expect_errors(kTopo,
                {{"MTS3600", "MTS14400", "2: system type 'MTS14400' is unknown or a chassis, and only single-chip"},
                 {"P24", "P25", "8: 'leaf1' has no port 'P25'"},
                 {"-1x-25G->", "-1x-7G->", "8: expected an arrow"},
                 {" h1 P1", " h1", "8: expected a cable"},
                 {"MTS3600 leaf0 P3", "MTS2400 leaf0 P3", "another type"}});
}

TEST(IbdmTopo, TakesFurtherTypesFromIbnlFiles) {
  const TempDir dir;
  dir.write("SW8.ibnl", "TOPSYSTEM SW8,Eight\n\nNODE SW 8 MT48436 U1\n   1 -> Left\n   8 -10G-> Right\n");
  dir.write("Big.ibnl", "SYSTEM LEAF\nNODE SW 8 X U1\n   1 -> P1\nTOPSYSTEM Big\nSUBSYSTEM LEAF L1\n");
  const auto route = [&](const std::string& type) {
    const std::string text = type + " s\n   Left -> MT25204 a P1\n   Right -> MT25204 b P1\n";
    return run_ibweave({"route", "-"}, {.input = text, .environment = {"IBDM_IBNL_PATH=" + dir.path()}});
  };
  EXPECT_THAT(route("Eight").out, HasSubstr("1 switch, 2 hosts"));
  EXPECT_THAT(route("Big").err, HasSubstr("is a chassis of several chips"));
}

TEST(IbdmTopo, KnowsTodaysSwitchesByModelOrPartNumber) {
  for (const auto& [type, port, ports, number] : {std::tuple("MQM9700", "P64", 64, 64),
                                                  {"MQM9790-NS2F", "P1/2/1", 64, 3},
                                                  {"QM9700", "P65", 65, 65},
                                                  {"MQM8700", "U1/P7", 40, 7},
                                                  {"MQM8790", "P80", 80, 80},
                                                  {"MSB7800", "P1", 36, 1},
                                                  {"MSX6012", "P12", 12, 12},
                                                  {"Q3400_RA", "P144", 144, 144}}) {
    const Fabric fabric = fabric_of(fmt::format("{} s\n  {} -4x-100G-> HCA_1 h U1/P1\n", type, port));
    EXPECT_EQ(fabric.node(SwitchId(0)).port_count, ports) << type;
    EXPECT_EQ(fabric.endpoint(fabric.hosts()[0]).home_port.index(), number) << type;
  }
  expect_errors("MSB7800 s\n  P1 -> HCA_1 h U1/P1\n",
                {{"  P1", "  P38", "2: 's' has no port 'P38'"},
                 {"MSB7800", "MCS8500", "1: system type 'MCS8500' is unknown or a chassis"}});
}

TEST(IbdmTopo, GivesAServerTheAdaptersThatItsCablesName) {
  const std::string text = R"(HCA_mlx5_3 a
  mlx5_0/P1 -> MQM8700 s P1
  mlx5_0/P2 -> MQM8700 s P2
MQM8700 s
  P3 -> HCA_B_16 a mlx5_3/P1
  P4 -> HCA_2 b U2/P1
  P5 -> HCA c P1
)";
  const Fabric fabric = fabric_of(text);
  EXPECT_EQ(fabric.nodes().size(), 5);
  EXPECT_THAT(outline(fabric),
              AllOf(HasSubstr("port 2 -> \"a mlx5_0\" port 2"), HasSubstr("port 3 -> \"a mlx5_3\" port 1"),
                    HasSubstr("port 4 -> \"b HCA-2\" port 1"), HasSubstr("port 5 -> \"c\" port 1")));
  expect_errors(text,
                {{"U2/P1", "U2/P9", "6: 'b' has no port 'U2/P9'"}, {"HCA_B_16", "MQM8700", "5: 'a' has another type"}});
}

TEST(IbdmTopo, TakesAServerButNoChassisFromAnIbnlFile) {
  const TempDir dir;
  const auto info = [&](const std::string& inner_cable) {
    dir.write("HCA_2.ibnl",
              "TOPSYSTEM HCA_2\nNODE CA 2 MT4123 U1\n 1 -> Left\nNODE CA 2 MT4123 U2\n 1 -> Right\n" + inner_cable);
    return run_ibweave({"info", "-"}, {.input = "HCA_2 a\n Left -> MTS3600 s P1\n Right -> MTS3600 s P2\n",
                                       .environment = {"IBDM_IBNL_PATH=" + dir.path()}});
  };
  EXPECT_THAT(info("").out, HasSubstr("1 switch, 2 hosts, 2 cables"));
  EXPECT_THAT(info(" 2 -> U1 2\n").err, HasSubstr("is a chassis of several chips"));
}

}  // namespace
}  // namespace ibweave::test
