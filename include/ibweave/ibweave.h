// ibweave: safe, balanced forwarding tables for any InfiniBand fabric.
//
//   const ibweave::Fabric fabric = ibweave::read_fabric("fabric.topo");
//   const ibweave::Tables tables = ibweave::route(fabric);
//   ibweave::write_tables(tables, "routes");
//
// Fabrics, tables and reports never change, are cheap to copy, and may be shared between threads. Each keeps alive what
// it was made from. The same input gives the same result on any number of threads. Nothing here prints.
//
// The header needs C++17. A program that is written against it keeps working in every later release.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace ibweave {
inline namespace v1 {

/// The library's version, such as "1.2.3".
std::string version();

/// The base of all that the library throws, apart from std::bad_alloc.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, name or option that cannot be used. The message reads "file:line: cause; cure".
class BadInput : public Error {
 public:
  using Error::Error;
};

/// The answer is no: the engines cannot route this fabric, or tables are not safe enough to be written.
class Refused : public Error {
 public:
  using Error::Error;
};

/// The function given to Options::progress() has asked to stop. Earlier files are as they were.
class Stopped : public Error {
 public:
  using Error::Error;
};

/// One subnet: its nodes, cables and LIDs.
class Fabric {
 public:
  /// The node GUIDs of the switches, in rising order.
  [[nodiscard]] std::vector<std::uint64_t> switches() const;
  /// The port GUIDs of the hosts, in rising order. A host is a cabled CA port that is no aggregation node.
  [[nodiscard]] std::vector<std::uint64_t> hosts() const;
  /// The first LID of the CA port or switch with this GUID; nothing if there is none.
  [[nodiscard]] std::optional<std::uint16_t> lid(std::uint64_t guid) const;
  /// What was odd about the file.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// The fabric after a failure. `parts` is a Slurm host list of nodes and NODE:PORT cables, such as
  /// "spine[1-2],leaf7:21". A node is named by description, host name, GUID or LID. Throws BadInput.
  [[nodiscard]] Fabric without(std::string_view parts) const;

 private:
  friend struct Access;
  struct State;
  explicit Fabric(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

/// The forwarding tables of all switches of a fabric, with any path SLs, SL2VL tables and multicast trees.
class Tables {
 public:
  [[nodiscard]] const Fabric& fabric() const;
  /// The port by which a switch forwards a LID; 0 is the switch itself. Nothing if there is no such switch or entry.
  [[nodiscard]] std::optional<std::uint8_t> port(std::uint64_t switch_guid, std::uint16_t lid) const;
  /// Sentences for people: how the tables were made, or what was odd about their files.
  [[nodiscard]] const std::vector<std::string>& notes() const;
  /// After repair(), how many of the old entries for hosts' LIDs have moved. Otherwise 0.
  [[nodiscard]] std::uint64_t changed() const;

 private:
  friend struct Access;
  struct State;
  explicit Tables(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

/// How to work: `Options().lanes(2).threads(4)`. Each call gives an amended copy, or throws BadInput. Only route() and
/// repair() read engine(), lanes() and max_changes().
class Options {
 public:
  Options();

  /// "auto", the default, routes any fabric safely. Otherwise OpenSM's "minhop", "dor", "updn", "dnup", "ftree" or
  /// "lash", or a chain such as "ftree,updn", in which the next is tried if one refuses.
  [[nodiscard]] Options engine(std::string_view names) const;
  /// The most virtual lanes to use, from 1 to 15. By default auto routes in one, and repairs in as many as it finds.
  [[nodiscard]] Options lanes(std::size_t most) const;
  /// For repair() by auto: change only what must change, then what helps most, up to so many entries.
  [[nodiscard]] Options max_changes(std::uint64_t most) const;
  /// The most threads to use; 0, the default, means all cores.
  [[nodiscard]] Options threads(std::size_t most) const;
  /// Settles what the files of tables leave open. "static": no switch routes adaptively. "lane-is-sl": an SL2VL dump of
  /// zeros is not what the switches hold.
  [[nodiscard]] Options assume(std::string_view what) const;
  /// For update(): write the stages even if they interrupt working routes.
  [[nodiscard]] Options allow_drops() const;
  /// Has slow work call `report` now and then, from any thread but never from two at once. The words for the stages may
  /// change. If it returns false, the work throws Stopped.
  [[nodiscard]] Options progress(
      std::function<bool(std::string_view stage, std::size_t done, std::size_t total)> report) const;

 private:
  friend struct Access;
  struct State;
  explicit Options(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

/// The traffic that a check covers.
enum class Scope : std::uint8_t {
  kHosts,  ///< between hosts and routers, with multicast
  kAll,    ///< also from and to switches and aggregation nodes
};

enum class Safety : std::uint8_t {
  kSafe,      ///< every packet arrives, and no credit loop can form
  kUnsafe,    ///< some packet does not arrive, or a credit loop can form
  kUnproven,  ///< the files leave a question open, so neither can be said
};

/// What check() has found. Pairs are ordered pairs of the scope's endpoints.
class Report {
 public:
  [[nodiscard]] Safety safety() const;
  [[nodiscard]] std::uint64_t pairs() const;
  /// Those that cables join, but the tables do not.
  [[nodiscard]] std::uint64_t unreachable_pairs() const;
  /// Those that no cables join. They do not make tables unsafe.
  [[nodiscard]] std::uint64_t disconnected_pairs() const;
  /// The virtual lanes in use.
  [[nodiscard]] std::size_t lanes() const;
  /// The links of one credit loop, named for people; empty if there is none.
  [[nodiscard]] const std::vector<std::string>& credit_loop() const;
  /// Sentences for people: what the files leave open, with what would settle it, and what is taken for granted.
  [[nodiscard]] const std::vector<std::string>& open_questions() const;
  [[nodiscard]] const std::vector<std::string>& assumptions() const;

 private:
  friend struct Access;
  struct State;
  explicit Report(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

/// What a command has found. Each kind has the main figures, and json() has all of them.
class Result {
 public:
  /// What the command prints with --json.
  [[nodiscard]] const std::string& json() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 protected:
  struct State;
  explicit Result(std::shared_ptr<const State> state);
  [[nodiscard]] const State& state() const;

 private:
  friend struct Access;
  std::shared_ptr<const State> state_;
};

/// How well tables spread the traffic between hosts. A bandwidth is a share of line rate.
class Score : public Result {
 public:
  /// The effective bisection bandwidth: the mean over random pairings of the hosts.
  [[nodiscard]] double ebb() const;
  /// The mean over the steps of an all-to-all, with the hosts ranked by name.
  [[nodiscard]] double shift_bandwidth() const;
  /// The ordered host pairs on the busiest link between switches.
  [[nodiscard]] double max_routes() const;
  [[nodiscard]] double mean_hops() const;

 private:
  friend struct Access;
  using Result::Result;
};

enum class Severity : std::uint8_t { kError, kWarning, kNote };

struct Finding {
  std::string kind;  ///< as in JSON, such as "missing_switch"
  Severity severity = Severity::kNote;
  std::string message;
  std::string fix;
};

/// What is wrong with a fabric's cabling.
class Lint : public Result {
 public:
  /// One for each case, the worst first.
  [[nodiscard]] const std::vector<Finding>& findings() const;

 private:
  friend struct Access;
  using Result::Result;
};

/// A node, by its GUID, and the port by which a packet leaves it.
struct Hop {
  std::uint64_t node_guid = 0;
  std::uint8_t port = 0;
};

/// The ways between two nodes.
class Trace : public Result {
 public:
  /// Safe if every packet arrives, in both directions. That says nothing of credit loops.
  [[nodiscard]] Safety arrival() const;
  /// The way there, from the sender on, as far as it goes. With several LIDs or planes it is that of the first.
  [[nodiscard]] const std::vector<Hop>& hops() const;

 private:
  friend struct Access;
  using Result::Result;
};

/// The stages from old tables to new ones.
class Update : public Result {
 public:
  /// Only a safe update is written: one to safe tables that is hitless, or whose drops are allowed.
  [[nodiscard]] Safety safety() const;
  [[nodiscard]] bool is_hitless() const;
  [[nodiscard]] std::size_t stages() const;
  /// Those that were written, in the order in which to load them.
  [[nodiscard]] const std::vector<std::string>& folders() const;

 private:
  friend struct Access;
  using Result::Result;
};

/// Reads the output of ibnetdiscover, or any other topology that the command reads, plain or packed. "-" is standard
/// input. Ports without a LID get one. Throws BadInput.
Fabric read_fabric(const std::filesystem::path& file);

/// Reads an edge list, or GraphML that gives no hosts, and puts so many hosts on each switch. Throws BadInput.
Fabric read_graph(const std::filesystem::path& file, std::size_t hosts_per_switch);

/// Reads a table file, or a folder from write_tables(), OpenSM or ibroute. Throws BadInput.
Tables read_tables(const Fabric& fabric, const std::filesystem::path& file_or_folder);

/// Computes fresh tables. auto's are safe for Scope::kAll. OpenSM's engines may give unsafe ones, as they do in OpenSM,
/// or throw Refused.
Tables route(const Fabric& fabric, const Options& options = Options());

/// Brings old tables up to date with `fabric`, and moves as few routes as it can. They may be anyone's, and of an
/// earlier state of the fabric: nodes and ports are matched by GUID. Otherwise as route().
Tables repair(const Fabric& fabric, const Tables& old, const Options& options = Options());

/// Proves tables safe, or finds why they are not.
Report check(const Tables& tables, Scope scope = Scope::kHosts, const Options& options = Options());

/// Writes opensm-lfts.dump, for `opensm -R file -U`, and its companions. They replace those in the folder as a whole,
/// or not at all. Returns the files' names. Throws Refused unless the tables are safe for hosts, and BadInput if the
/// folder cannot be written. Someone else's file that is in the way is kept as NAME.old. If the fabric lacked LIDs, the
/// files give one switch a new top LID, which guid2lid tells OpenSM.
std::vector<std::string> write_tables(const Tables& tables, const std::filesystem::path& folder,
                                      const Options& options = Options());

/// Measures tables. Throws BadInput for a fabric with several planes, as update() does.
Score score(const Tables& tables, const Options& options = Options());

/// Looks for dead switches, miscabling and slow links, and for errors if the fabric's file has counters.
Lint lint(const Fabric& fabric, const Options& options = Options());
/// Also for what has been added, lost, moved or slowed since an `earlier` capture.
Lint lint(const Fabric& fabric, const Fabric& earlier, const Options& options = Options());

/// Follows packets between two nodes, each named as in Fabric::without(). Throws BadInput.
Trace trace(const Tables& tables, std::string_view from, std::string_view to, const Options& options = Options());

/// Plans stages from `old` tables, which may be of an earlier state of the fabric, to `next`. Within a stage, switches
/// may be updated in any order. Unless `folder` is empty, a safe update is written to stage-1, stage-2, … in it.
Update update(const Tables& old, const Tables& next, const std::filesystem::path& folder = {},
              const Options& options = Options());

}  // namespace v1
}  // namespace ibweave

#pragma GCC visibility pop
