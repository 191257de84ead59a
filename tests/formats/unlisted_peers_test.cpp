// The formats that list only switches: ibdiagnet2.net_dump, and iblinkinfo --switches-only with and without -l.
#include "fabric_outline.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A cable from one of the switches, which are numbered from 1.
struct PeerRow {
  int own = 1;
  std::string name;
  int guid = 0x500;
  int lid = 50;
  int port = 1;
  bool is_plane = false;
};

std::string as_net_dump(const std::vector<PeerRow>& rows) {
  std::string text;
  int own = 0;
  int port = 0;
  for (const PeerRow& row : rows) {
    if (std::exchange(own, row.own) != row.own) text += fmt::format("\"edge{0}\", Mellanox, 0x{0}, LID {0}\n", own);
    text += fmt::format("{0} : {0} : ACT : LINK UP : 5 : {1} : RS : NO-RTR : {2:#x} : {3} : {4} : \"{5}\"\n", ++port,
                        row.is_plane ? "1x : 200" : "4x : 50", row.guid, row.port, row.lid, row.name);
  }
  return text;
}

/// Each switch gets a port without a cable too, which shows that it is one.
std::string as_link_info(const std::vector<PeerRow>& rows, bool with_guids) {
  std::string text;
  int own = 0;
  int port = 0;
  for (const PeerRow& row : rows) {
    const std::string start = with_guids ? fmt::format("0x{0} \"edge{0}\" {0}", row.own) : std::to_string(row.own);
    if (std::exchange(own, row.own) != row.own) {
      if (!with_guids) text += fmt::format("Switch: 0x{0} edge{0}:\n", own);
      text += start + " 36[  ] ==( Down/ Polling)==> [  ] \"\" ( )\n";
    }
    text += fmt::format("{} {}[  ] ==( {} Gbps Active/ LinkUp)==> {} {} {}[  ] \"{}\" ( )\n", start, ++port,
                        row.is_plane ? "1X 212.5" : "4X 53.125", with_guids ? fmt::format("{:#x}", row.guid) : "",
                        row.lid, row.port, row.name);
  }
  return text;
}

std::vector<std::string> switch_listings(const std::vector<PeerRow>& rows) {
  return {as_net_dump(rows), as_link_info(rows, false), as_link_info(rows, true)};
}

std::vector<std::string> warnings_on(const std::string& text) {
  Warnings warnings;
  read_text(text, warnings);
  return warnings.messages();
}

TEST(UnlistedPeers, WithAnySignOfASwitchAreRefused) {
  const std::vector<std::vector<PeerRow>> cut = {
      {{.name = "MF0;spine0:MQM8700/U1"}},
      {{.name = "core1/L11/U2"}},
      {{.name = "Quantum Mellanox Technologies"}},
      {{.name = "SwitchX -  Mellanox Technologies"}},
      {{.name = "edge1"}},
      {{.name = "top", .port = 5}},
      {{.name = "top"}, {.own = 2, .name = "top", .port = 2}},
      {{.name = "top", .lid = 0}, {.own = 2, .name = "top", .lid = 0, .port = 2}},
      {{.name = "top"}, {.own = 2, .name = "top", .port = 2, .is_plane = true}}};
  for (const std::vector<PeerRow>& rows : cut) {
    for (const std::string& text : switch_listings(rows)) {
      const std::string place = fmt::format("test.topo:{}: the file is incomplete", std::ranges::count(text, '\n'));
      EXPECT_THAT(error_of([&] { fabric_of(text); }), HasSubstr(place)) << text;
    }
  }
  const std::string message = "the file is incomplete";
  expect_errors(as_net_dump({{.name = "top"}}), {{": 1 : 50", ": 1/17/1 : 50", message},
                                                 {": 1 : 50", ": 17/2 : 50", message},
                                                 {": 1 : 50", ": sw9p1 : 50", message}});
}

TEST(UnlistedPeers, OfUnknownKindAreHostsWithAWarning) {
  for (const char* name : {"top", "quantum7", "MF0;sw1:Q3400_RA/U2/RT"}) {
    for (const std::string& text : switch_listings({{.name = name}})) {
      EXPECT_THAT(warnings_on(text), ElementsAre(HasSubstr("a cut would not show"))) << text;
    }
  }
  EXPECT_THAT(warnings_on(as_net_dump({{.name = "MT4123 ConnectX6 Mellanox Technologies"}})), IsEmpty());
}

TEST(UnlistedPeers, MayBeLostFromTheLastBlock) {
  const std::string text =
      as_net_dump({{1, "a HCA-1", 0x500, 50}, {1, "b HCA-1", 0x600, 60}, {2, "c HCA-1", 0x700, 70}});
  EXPECT_THAT(warnings_on(text), ElementsAre(AllOf(HasSubstr("f:4:"), HasSubstr("may be cut short"))));
}

TEST(UnlistedPeers, MayHavePlanes) {
  for (const int lid : {50, 0}) {
    std::vector<PeerRow> rows;
    for (const int plane : {1, 2, 3, 4}) {
      rows.push_back({plane, "gpu1 mlx5_0", 0x500, lid, plane, true});
      rows.push_back({plane, "gpu2 mlx5_0", 0x600, 2 * lid, plane, true});
    }
    for (const std::string& text : switch_listings(rows)) {
      const Fabric fabric = fabric_of(text);
      EXPECT_EQ(std::tuple(fabric.switches().size(), fabric.hosts().size(), fabric.plane_count()), std::tuple(4, 2, 4))
          << text;
    }
  }
}

TEST(UnlistedPeers, NeedNoLid) {
  for (const int lid : {0, 65535}) {
    for (const std::string& text :
         switch_listings({{1, "localhost HCA-1", 0x500, lid}, {1, "localhost HCA-1", 0x600, lid}, {1, "b", 0x700}})) {
      const Fabric fabric = fabric_of(text);
      EXPECT_EQ(std::pair(fabric.hosts().size(), fabric.assigned_lid_count()), std::pair(3UL, 2UL)) << text;
    }
  }
}

}  // namespace
}  // namespace ibweave::test
