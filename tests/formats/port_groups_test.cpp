// The port groups of NVIDIA's subnet manager, as they name roots.
#include "formats/config/port_groups.h"

#include "sample_fabric.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

std::string group(const std::string& name, const std::string& rules) {
  return fmt::format("port-group\nname: {}\n{}\nend-port-group\n", name, rules);
}

/// The descriptions of the switches in the group "g", or the error.
std::string members(const std::string& text) {
  static const Fabric fabric = fabric_of(kIbnetdiscover);
  std::vector<std::string> names;
  const std::string error = error_of([&] {
    formats::LineScanner scanner("groups", formats::open_text(text));
    formats::PortGroups groups(fabric);
    groups.read(scanner);
    for (const SwitchId id : groups.switches("g")) names.push_back(fabric.node(id).description);
  });
  return error == "no error" ? join(names, " ") : error;
}

TEST(PortGroups, FollowEachRule) {
  const std::string others = group("c", "use: the top\nport-regexp: ^co") + group("e", "port-guid: 0x2001");
  for (const auto& [rules, expected] : {std::pair("port-guid: 0x1001, 0x2001, 0x7", "edge"),
                                        {"port-guid-range: 0x1000-0x2000", "core"},
                                        {"port-regexp: (dg|x){1,2}e", "edge"},
                                        {"port-regexp: mlx5", ""},
                                        {"port-regexp: ^[^]$[:digit:](]+e$|^\\^x$", "core edge"},
                                        {"port-regexp: ^c.*\nport-guid: 0x2001 # too", "core edge"},
                                        {"union-rule: c, e", "core edge"},
                                        {"subtract-rule: ALL_SWITCHES, c", "edge"},
                                        {"union-rule: ALL_CAS", ""}}) {
    EXPECT_EQ(members(others + group("g", rules)), expected) << rules;
  }
}

TEST(PortGroups, RefuseAnUnknownRuleOnlyWhereItCounts) {
  const std::string hosts = group("hosts", "port-name: hostname=h0; port=1");
  EXPECT_EQ(members(hosts + group("g", "port-guid: 0x2000")), "core");
  EXPECT_THAT(members(hosts + group("g", "subtract-rule: ALL, hosts")),
              HasSubstr("groups:3: ibweave does not follow the rule 'port-name'"));
}

TEST(PortGroups, NameWhatIsWrong) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"name: g\n", "groups:1: expected port-group"},
           {"port-group\nname: g\n", "groups:1: the group has no end"},
           {group("", ""), "groups:1: the group has no name"},
           {group("g", "") + group("g", ""), "groups:5: there is already a group 'g'"},
           {group("g", "port-guid 0x1"), "groups:3: expected KEY: VALUE"},
           {group("g", "port-guid: core"), "groups:3: expected a GUID"},
           {group("g", "union-rule: g"), "groups:3: no group 'g' comes before"},
           {group("g", "union-rule: " + std::string(10'000, ',')), "groups:3: the file has over 10,000"},
           {group("g", "port-regexp:"), "groups:3: the pattern is empty"},
           {group("g", "port-regexp: (core"), "groups:3: '(core' is no regular expression"},
           {group("g", "port-regexp: (a{99}){99}"), "too intricate"},
           {group("g", "port-regexp: a++++++++++++"), "too intricate"},
           {group("g", "port-regexp: (^|$)(^|$)"), "too intricate"},
           {group("g", "port-regexp: \\bcore"), "too intricate"},
           {group("g", "port-regexp: [[:alpha"), "is no regular expression"},
           {group("g", "port-regexp: (a)\\1"), "too intricate"}}) {
    EXPECT_THAT(members(text), HasSubstr(message));
  }
}

}  // namespace
}  // namespace ibweave::test
