// The page's paths, beside those of `trace`.
#include <regex>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "browser.h"
#include "support/random.h"
#include "support/text.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

/// An expression for the lines of the paths between two names, without the loads and the forks.
std::string path_lines(const std::string& from, const std::string& to) {
  return fmt::format(R"((async () => {{
    [byId('from').value, byId('to').value] = ['{}', '{}'];
    await showPath();
    const lineOf = part => part.cells ? [...part.cells].slice(0, 6).map(cell => cell.textContent).join(' ') : part.textContent;
    return [...document.querySelectorAll('.trace')].map(trace =>
      [...trace.querySelectorAll('.title, tr + tr, .ending, .ending + p')].map(lineOf).join('\n')).join('\n\n');
  }})())",
                     from, to);
}

/// Without what only one of the two prints, and in any order.
std::multiset<std::string> bare_paths(const std::string& text) {
  std::string bare = std::regex_replace(lower_case(text), std::regex("\n    .*|\"| port\\b| ->|  vl"), "");
  bare = std::regex_replace(std::regex_replace(bare, std::regex("\n\n"), "|"), std::regex("\\s+"), " ");
  std::multiset<std::string> paths;
  for (const std::string_view path : split(bare, "|")) paths.emplace(trim(path));
  return paths;
}

class ReportPaths : public BrowserTest {
 protected:
  /// Between seeded pairs of hosts and switches. Returns all that `trace` has said.
  std::string expect_as_trace(const std::string& fabric_path, const std::string& tables, std::size_t pairs = 25) {
    const Fabric fabric = fabric_of(read_file(fabric_path));
    make_page({fabric_path, tables});
    Random random(1);
    Steps steps;
    std::vector<std::string> traces;
    while (steps.size() < pairs) {
      const auto any = [&] {
        return to_string(fabric.endpoint(EndpointId(random.below(fabric.endpoints().size()))).guid);
      };
      const std::array ends = {any(), any()};
      if (ends[0] == ends[1]) continue;
      steps.push_back({"value", path_lines(ends[0], ends[1])});
      traces.push_back(ibweave({"trace", fabric_path, tables, ends[0], ends[1]}).out);
    }
    const std::vector<std::string> shown = browse(steps);
    for (std::size_t i = 0; i < traces.size(); ++i) EXPECT_EQ(bare_paths(shown.at(i)), bare_paths(traces[i]));
    return join(traces, "");
  }

  std::string routed(const std::string& shape, const Arguments& options = {}) {
    std::string path = dir.write("fabric", gen_text(shape));
    EXPECT_EQ(ibweave(Arguments{"route", "fabric", "-o", "routes"} + options).status, 0);
    return path;
  }
};

TEST_F(ReportPaths, HaveTheLanesAndEveryLid) {
  EXPECT_THAT(expect_as_trace(routed("torus 5x5 --lmc 1", {"-R", "lash", "--lanes", "4"}), "routes"),
              AllOf(HasSubstr("SL 1"), HasSubstr("VL 1")));
}

TEST_F(ReportPaths, EndForTheSameCauseInBrokenTables) {
  const std::string fabric = routed("tree --down 3,4 --up 2 --fail-cables 1");
  Random random(3);
  std::string broken;
  const std::string whole = dir.read("routes/opensm-lfts.dump");
  for (const std::string_view line : split(whole, "\n")) {
    constexpr std::array kPorts = {1, 2, 3, 4, 5, 255};
    const bool is_spoilt = line.starts_with("0x") && line.substr(7, 3) != "000" && random.below(2) == 0;
    broken += is_spoilt
                  ? fmt::format("{} {:03}{}", line.substr(0, 6), kPorts[random.below(kPorts.size())], line.substr(10))
                  : std::string(line);
    broken += '\n';
  }
  EXPECT_THAT(expect_as_trace(fabric, dir.write("broken", broken), 60),
              AllOf(HasSubstr("dead end"), HasSubstr("dead port"), HasSubstr("forwarding loop"),
                    HasSubstr("wrong destination")));
  const std::string warning = ibweave({"score", fabric, "broken"}).err;
  ASSERT_THAT(warning, HasSubstr("so its loads are too low"));
  EXPECT_EQ(make_page({fabric, "broken"}), warning);
  const std::size_t start = warning.find("broken: no route");
  const std::string words = warning.substr(start, warning.find(';', start) - start);
  EXPECT_THAT(browse({{"text", "#caveats"}, {"text", "#caveat"}}), testing::Each(HasSubstr(words)));
}

TEST_F(ReportPaths, AreUnprovenWhereTheDumpIsCutShort) {
  const std::string fabric = routed("tree --down 3,4 --up 2");
  const std::string whole = dir.read("routes/opensm-lfts.dump");
  const std::string cut = dir.write("cut", whole.substr(0, whole.find('\n', whole.size() * 3 / 4) + 1));
  EXPECT_THAT(expect_as_trace(fabric, cut), HasSubstr("unproven: entry missing from the dump"));
  EXPECT_THAT(browse({{"text", "#verdicts"}}), ElementsAre(testing::StartsWith("Unproven")));
}

TEST_F(ReportPaths, FollowEveryAdaptiveChoice) {
  const std::string cases = source_path("tests/cases/adaptive/");
  EXPECT_THAT(expect_as_trace(cases + "ibdiagnet2.db_csv", cases + "dead-port.far"), HasSubstr("dead port"));
  EXPECT_THAT(expect_as_trace(cases + "ibdiagnet2.db_csv", cases + "safe.far"), HasSubstr("static one of 2 ways"));
  EXPECT_THAT(browse({{"follow", "#from=5&to=7"}, {"wait", "highlight.path.length == 4"}, {"text", "#path ol"}}),
              ElementsAre(ContainsRegex("leaf0 ports 3-4.*spine0 port 2; spine1 port 2.*leaf1 port 1")));
}

}  // namespace
}  // namespace ibweave::test
