// A folder with a fabric and its tables, where run.sh finds only the programs of stand_ins/. Nothing opens a
// connection.
#pragma once

#include <filesystem>
#include <regex>
#include <string>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "testing/fabric_text.h"
#include "testing/hand_routes.h"

namespace ibweave::test {

/// Three leaves of two hosts under two spines, with LIDs in that order.
class LinkTest : public testing::Test {
 protected:
  LinkTest() {
    use(generate::fat_tree({{2, 3}, {2}}));
    std::filesystem::copy(source_path("tests/linktest/stand_ins"), dir / "bin");
    // PATH holds nothing else, so the real ssh cannot be found.
    for (const std::string tool : {"awk", "cat", "dirname", "flock", "grep", "mkdir", "mkfifo", "mktemp", "mv", "rm",
                                   "sh", "stdbuf", "tail", "tee", "timeout", "tr", "wc"}) {
      const bool in_usr = std::filesystem::exists("/usr/bin/" + tool);
      std::filesystem::create_symlink((in_usr ? "/usr/bin/" : "/bin/") + tool, dir / ("bin/" + tool));
    }
  }

  void use(const generate::Blueprint& blueprint, std::size_t lmc = 0) const {
    const Fabric fabric = generate::generate(blueprint, {.shuffle_addresses = false, .lmc = lmc});
    dir.write("f.topo", topology_text(fabric));
    dir.write("lfts", tables_text(fabric, shortest_tables(fabric, 3)));
  }
  Outcome plan(const Arguments& more = {}) const {
    return run_ibweave(Arguments{"linktest", "plan", "f.topo", "lfts", "-o", "t"} + more, options);
  }
  Outcome locate(const Arguments& more = {}) const {
    return run_ibweave(Arguments{"linktest", "locate", "f.topo", "lfts", "t/plan.txt", "t/results.txt"} + more,
                       options);
  }
  nlohmann::json verdict() const { return nlohmann::json::parse(locate({"--json"}).out); }
  Outcome run_script(const Arguments& arguments = {}) const {
    return run(Arguments{dir / "t/run.sh"} + arguments, options);
  }
  /// Each of the plan's rows in a form such as "$1 $2 $3 96".
  std::string rows_as(const std::string& form) const {
    const std::string rows = std::regex_replace(dir.read("t/plan.txt"), std::regex("#.*\n"), "");
    return std::regex_replace(rows, std::regex(" *(\\d+) +(\\d+) +(\\d+)"), form);
  }
  void write_results(const std::string& header, const std::string& form) const {
    dir.write("t/results.txt", header + rows_as(form));
  }
  std::size_t lines(std::string_view name) const { return dir.has(name) ? split(dir.read(name), "\n").size() : 0; }

  TempDir dir;
  RunOptions options{
      .directory = dir.path(),
      .environment = {"PATH=" + dir / "bin", "WORLD=" + dir.path(), "TMPDIR=" + dir.path(), "SLURM_JOB_NODELIST="}};
};

}  // namespace ibweave::test
