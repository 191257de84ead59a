#include "testing/simulator.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>
#include <unistd.h>

#include "fabric/describe.h"
#include "support/text.h"

namespace ibweave::test {
namespace {

/// ibsim's limits, made to fit. Its memory grows with each of them.
Arguments capacity_for(std::string_view topology) {
  std::size_t nodes = 8;
  std::size_t switches = 8;
  std::size_t ports = 64;
  for (const std::string_view line : split(topology, "\n")) {
    const std::vector<std::string_view> words = split(line, " \t");
    if (words.size() < 2 || (words[0] != "Switch" && words[0] != "Ca" && words[0] != "Hca" && words[0] != "Rt")) {
      continue;
    }
    ++nodes;
    if (words[0] == "Switch") ++switches;
    ports += parse_unsigned(words[1]).value_or(0) + 1;
  }
  return {"-N", std::to_string(nodes), "-S", std::to_string(switches), "-P", std::to_string(ports), "-L", "49152"};
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

Simulator::Simulator(std::string_view topology) {
  const std::string socket = fmt::format("{}-{}", std::filesystem::path(dir_.path()).filename().string(), getpid());
  client_ = {.directory = dir_.path(),
             .environment = {"IBSIM_SOCKNAME=" + socket, "LD_LIBRARY_PATH=" + build_path("")}};
  RunOptions with_console = client_;
  with_console.keep_input_open = true;
  ibsim_ = std::make_unique<Process>(
      Arguments{"ibsim", "-s"} + capacity_for(topology) + Arguments{dir_.write("fabric.topo", topology)}, with_console);
  ibsim_->wait_until([&] { return read_file("/proc/net/unix").find("@" + socket + ":ctl") != std::string::npos; });
}

Outcome Simulator::run(const Arguments& command) const { return test::run(Arguments{"ibsim-run"} + command, client_); }

void Simulator::console(std::string_view command) const { ibsim_->send(std::string(command) + "\n"); }

std::unique_ptr<Process> Simulator::launch_opensm(const TempDir& folder, RunOptions client, const Arguments& arguments,
                                                  std::string_view config) {
  // A busy machine must not look like a broken fabric.
  const std::string config_file = folder.write("opensm.conf", fmt::format("transaction_timeout 5000\n{}\n", config));
  const Arguments opensm = {"ibsim-run", "opensm", "-F", config_file, "-s", "0", "-e", "-d2", "-D", "0x43"};
  const Arguments files = {"-f", folder.write("opensm.log", ""), "--dump_files_dir", folder.path()};
  client.directory = folder.path();
  client.environment = client.environment + Arguments{"OSM_CACHE_DIR=" + folder.path(), "OSM_TMP_DIR=" + folder.path()};
  return std::make_unique<Process>(opensm + files + arguments, client);
}

std::unique_ptr<Process> Simulator::start_standby(const TempDir& folder, std::string_view node,
                                                  const Arguments& arguments, std::string_view config) const {
  RunOptions client = client_;
  client.environment.push_back(fmt::format("SIM_HOST={}", node));
  std::unique_ptr<Process> opensm = launch_opensm(folder, client, arguments, config);
  opensm->wait_until([&] { return log_in(folder).find("Entering STANDBY state") != std::string::npos; });
  return opensm;
}

std::string Simulator::sweep(const Arguments& arguments, std::string_view config) const {
  const Outcome outcome = launch_opensm(dir_, client_, arguments + Arguments{"-o"}, config)->wait();
  if (outcome.status != 0) throw std::runtime_error("opensm failed:\n" + outcome.out + outcome.err);
  return log();
}

std::unique_ptr<Process> Simulator::start_opensm(const Arguments& arguments, std::string_view config) const {
  std::unique_ptr<Process> opensm = launch_opensm(dir_, client_, arguments, config);
  wait_for_sweeps(*opensm, 1);
  return opensm;
}

void Simulator::wait_for_sweeps(Process& opensm, std::size_t count) const {
  opensm.wait_until([&] { return occurrences(log(), "SUBNET UP") >= count; });
}

std::string Simulator::log_in(const TempDir& folder) {
  try {
    return folder.read("opensm.log");
  } catch (const std::runtime_error&) {
    return "";  // OpenSM deletes the old log before it starts a new one
  }
}

std::string routed_by(std::string_view engine) { return fmt::format("{} tables configured on all switches", engine); }

ForwardingTables parse_table_dump(const Fabric& fabric, std::string_view text) {
  ForwardingTables tables(fabric);
  SwitchId current;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> words = split(line, " \t");
    const auto hex = [](std::string_view word) { return parse_unsigned(word.substr(2), 16).value(); };
    if (line.starts_with("Unicast lids")) {
      current = fabric.as_switch(fabric.find_node(Guid{hex(std::ranges::find(words, "guid")[1])}));
    } else if (line.starts_with("0x")) {
      const Lid lid(hex(words.at(0)));
      if (!current.valid() || lid > fabric.top_lid()) throw std::runtime_error("stray entry: " + std::string(line));
      tables.set(current, lid, PortNumber(parse_unsigned(words.at(1)).value()));
    }
  }
  return tables;
}

std::string table_differences(const Fabric& fabric, const ForwardingTables& ours, const ForwardingTables& theirs) {
  constexpr std::size_t kShown = 5;
  std::size_t count = 0;
  std::string examples;
  for (const SwitchId id : fabric.switches()) {
    for (const Lid lid : IdRange<Lid>(1, fabric.top_lid().index() + 1)) {
      if (ours.port(id, lid) == theirs.port(id, lid) || ++count > kShown) continue;
      examples += fmt::format("\n{} to LID {} ({}): port {}, not {}", name_of(fabric, id), lid.index(),
                              fabric.owner(lid).valid() ? name_of(fabric, fabric.owner(lid)) : "unused",
                              ours.port(id, lid).index(), theirs.port(id, lid).index());
    }
  }
  return count == 0 ? "" : fmt::format("{} entries differ{}", count, examples);
}

}  // namespace ibweave::test
