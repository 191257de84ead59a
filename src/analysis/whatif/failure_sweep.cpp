#include "analysis/whatif/failure_sweep.h"

#include <algorithm>
#include <mutex>

#include "support/parallel.h"
#include "support/random.h"

namespace ibweave::analysis {
namespace {

/// FNV-1a, over numbers instead of bytes.
class Fingerprint {
 public:
  void add(std::uint64_t number) { value_ = (value_ ^ number) * 0x100000001b3; }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace

std::vector<Equipment> single_failures(const Fabric& fabric, PartKind kind) {
  std::vector<Equipment> failures;
  if (kind == PartKind::kSwitch) {
    for (const SwitchId id : fabric.switches()) failures.push_back({.nodes = {Fabric::node_of(id)}});
    return failures;
  }
  for (const PortId end : fabric.cables()) {
    if (fabric.peer_switch(end).valid()) failures.push_back({.cables = {end}});  // switches have the lower ends
  }
  return failures;
}

std::vector<Equipment> random_failures(const Fabric& fabric, PartKind kind, const RandomFailures& plan) {
  constexpr std::size_t kMostCounts = 10;
  std::vector<Equipment> parts = single_failures(fabric, kind);
  const std::size_t most = std::min(plan.most, parts.size());
  const std::size_t counts = std::min(most, kMostCounts);
  std::vector<Equipment> failures(counts * plan.trials);
  Random random(plan.seed);
  for (std::size_t trial = 0; trial < plan.trials; ++trial) {
    random.shuffle(parts);
    for (std::size_t step = 0; step < counts; ++step) {
      Equipment& failed = failures[step * plan.trials + trial];
      for (const Equipment& part : std::span(parts).first((step + 1) * most / counts)) {
        failed.nodes.insert(failed.nodes.end(), part.nodes.begin(), part.nodes.end());
        failed.cables.insert(failed.cables.end(), part.cables.begin(), part.cables.end());
      }
    }
  }
  return failures;
}

std::vector<SweptFailure> sweep_failures(const FailureStudy& study, std::span<const Equipment> failures, Shard shard,
                                         const Control& control) {
  std::vector<SweptFailure> swept;
  for (std::size_t index = shard.index; index < failures.size(); index += shard.count) swept.push_back({index});
  std::mutex progress;
  std::size_t done = 0;
  parallel_for(swept.size(), [&](std::size_t i) {
    swept[i].impact = study.impact(failures[swept[i].index]);
    const std::scoped_lock lock(progress);
    control.checkpoint("trying failures", ++done, swept.size());
  });
  return swept;
}

std::uint64_t fingerprint(const FailureStudy& study, std::span<const Equipment> failures) {
  const Fabric& fabric = study.fabric();
  Fingerprint print;
  for (const NodeId id : fabric.nodes()) print.add(raw(fabric.node(id).guid));
  for (const PortId id : fabric.ports()) print.add(fabric.port(id).peer.index());
  for (const SwitchId id : fabric.switches()) {
    for (const PortNumber entry : study.routing().tables.row(id)) print.add(entry.index());
  }
  for (const Equipment& failed : failures) {
    for (const NodeId id : failed.nodes) print.add(2 * id.index());
    for (const PortId id : failed.cables) print.add(2 * id.index() + 1);
  }
  return print.value();
}

}  // namespace ibweave::analysis
