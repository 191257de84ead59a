// The real OpenSM and diagnostic tools, on a fabric that ibsim simulates.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "fabric/fabric.h"
#include "tables/forwarding_tables.h"
#include "testing/files.h"
#include "testing/process.h"

namespace ibweave::test {

/// A running ibsim with a socket name of its own. Clients attach at the first node of the topology.
class Simulator {
 public:
  /// `topology` is ibnetdiscover text. Throws if ibsim does not load it.
  explicit Simulator(std::string_view topology);

  /// The clients' working folder, and OpenSM's folder for dumps and guid2lid.
  [[nodiscard]] const TempDir& dir() const { return dir_; }

  /// Runs a client such as ibnetdiscover, dump_fts or smpquery.
  [[nodiscard]] Outcome run(const Arguments& command) const;
  /// A command for ibsim's console, such as `Unlink "S-0000000000002000"[2]`.
  void console(std::string_view command) const;

  /// Runs OpenSM for one sweep, with all dumps on, and returns its log. `config` holds lines of opensm.conf.
  /// With `no_fallback` an engine that refuses makes OpenSM hang: leave it out, and see which engine the log names.
  std::string sweep(const Arguments& arguments, std::string_view config = "") const;
  /// Starts an OpenSM that stays, and waits for its first sweep.
  [[nodiscard]] std::unique_ptr<Process> start_opensm(const Arguments& arguments, std::string_view config = "") const;
  /// Starts another at the node with this id, with a folder and an opensm.log of its own, and waits until it has the
  /// subnet up.
  [[nodiscard]] std::unique_ptr<Process> start_standby(const TempDir& folder, std::string_view node,
                                                       const Arguments& arguments, std::string_view config) const;
  /// Waits until the log has said "SUBNET UP" `count` times.
  void wait_for_sweeps(Process& opensm, std::size_t count) const;
  [[nodiscard]] std::string log() const { return log_in(dir_); }
  [[nodiscard]] static std::string log_in(const TempDir& folder);

 private:
  [[nodiscard]] static std::unique_ptr<Process> launch_opensm(const TempDir& folder, RunOptions client,
                                                              const Arguments& arguments, std::string_view config);

  TempDir dir_;
  RunOptions client_;
  std::unique_ptr<Process> ibsim_;
};

/// What OpenSM logs once `engine` has routed the fabric.
std::string routed_by(std::string_view engine);

/// The tables in the text of dump_fts or opensm-lfts.dump, read without the product's readers.
ForwardingTables parse_table_dump(const Fabric& fabric, std::string_view text);

/// How many entries differ, and the first few of them; empty if none does.
std::string table_differences(const Fabric& fabric, const ForwardingTables& ours, const ForwardingTables& theirs);

}  // namespace ibweave::test
