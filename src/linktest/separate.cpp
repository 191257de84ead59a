#include "linktest/separate.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "linktest/cover.h"
#include "linktest/tree_shifts.h"

namespace ibweave::linktest {
namespace {

constexpr std::size_t kCandidates = 8;
constexpr std::size_t kFlowsWorthTwoTries = 2000;
constexpr std::size_t kFewStages = 4;

using ClassId = Id<struct SignatureTag>;

class Signatures {
 public:
  Signatures(const FlowCensus& census, const LinkSet& wanted)
      : census_(census), wanted_(wanted), class_of_(wanted.size()) {}

  /// None for a link that no flow crosses.
  [[nodiscard]] ClassId class_of(PortId link) const { return class_of_[link]; }
  [[nodiscard]] const std::vector<PortId>& members(ClassId id) const { return classes_[id].members; }
  /// An open class holds a wanted link, and one that some flow could part from it.
  [[nodiscard]] bool is_open(ClassId id) const { return id.valid() && classes_[id].open; }
  [[nodiscard]] IdRange<ClassId> classes() const { return classes_.ids(); }
  [[nodiscard]] bool matters(ClassId id) const {
    return std::ranges::any_of(members(id), [&](PortId link) { return wanted_[link]; });
  }

  /// The pairs of links in open classes that a flow would part.
  [[nodiscard]] std::int64_t pairs_parted(std::span<const PortId> links) const {
    std::int64_t pairs = 0;
    for (const PortId link : links) {
      const ClassId id = class_of_[link];
      if (is_open(id))
        pairs += std::ssize(members(id)) -
                 std::ranges::count_if(links, [&](PortId other) { return class_of_[other] == id; });
    }
    return pairs;
  }

  void add_flow(std::span<const PortId> links) {
    std::vector<PortId> rest(links.begin(), links.end());
    while (!rest.empty()) {
      const ClassId old = class_of_[rest.front()];
      const auto same =
          std::stable_partition(rest.begin(), rest.end(), [&](PortId link) { return class_of_[link] != old; });
      if (!old.valid() || rest.end() - same < std::ssize(members(old))) split_off(old, {same, rest.end()});
      rest.erase(same, rest.end());
    }
  }

 private:
  struct Class {
    std::vector<PortId> members;
    bool open = false;
  };

  void split_off(ClassId old, std::vector<PortId> links) {
    const ClassId id = classes_.add({std::move(links)});
    for (const PortId link : members(id)) class_of_[link] = id;
    judge(id);
    if (!old.valid()) return;
    std::erase_if(classes_[old].members, [&](PortId link) { return class_of_[link] != old; });
    judge(old);
  }

  void judge(ClassId id) {
    const std::uint64_t first = census_.use(members(id).front()).fingerprint;
    const auto differs = [&](PortId link) { return census_.use(link).fingerprint != first; };
    classes_[id].open = matters(id) && std::ranges::any_of(members(id), differs);
  }

  const FlowCensus& census_;
  const LinkSet& wanted_;
  IdVector<PortId, ClassId> class_of_;
  IdVector<ClassId, Class> classes_;
};

class Separator {
 public:
  Separator(const FlowCensus& census, Signatures& signatures, Schedule& schedule)
      : census_(census), signatures_(signatures), schedule_(schedule), search_(census) {}

  /// Adds a stage with those of the flows that fit and are of use.
  void offer(const std::vector<Flow>& flows) {
    const std::size_t stage = schedule_.add_stage();
    for (const Flow flow : flows) {
      RoutedFlow routed = schedule_.fit(stage, flow);
      if (signatures_.pairs_parted(routed.links) == 0) continue;
      signatures_.add_flow(routed.links);
      schedule_.place(stage, std::move(routed));
    }
  }

  /// Splits what it can in one stage, the largest classes first.
  void fill(std::size_t stage, std::size_t tries) {
    std::vector<ClassId> open = open_classes();
    search_.random().shuffle(open);
    std::ranges::stable_sort(open, std::greater(), [&](ClassId id) { return signatures_.members(id).size(); });
    for (std::size_t i = 0; i < open.size(); ++i) {
      const ClassId id = open[i];
      if (signatures_.is_open(id) && split(id, stage, tries)) open.push_back(id);
    }
  }

  [[nodiscard]] std::vector<ClassId> open_classes() const {
    std::vector<ClassId> open = signatures_.classes().to_vector();
    std::erase_if(open, [&](ClassId id) { return !signatures_.is_open(id); });
    return open;
  }

 private:
  /// Some flow crosses just one of two links with different fingerprints, so in an empty stage this succeeds.
  bool split(ClassId id, std::size_t stage, std::size_t tries) {
    std::vector<PortId> members = signatures_.members(id);
    search_.random().shuffle(members);
    // A link that many flows use is the likeliest to have one that avoids a link that few use.
    std::ranges::stable_sort(members, std::greater(), [&](PortId link) { return census_.use(link).flows; });
    for (const PortId link : members) {
      const auto differs = [&](PortId other) {
        return census_.use(other).fingerprint != census_.use(link).fingerprint;
      };
      const PortId avoided = *std::find_if(members.rbegin(), members.rend(), differs);
      const FlowGoal goal{
          [&](PortId other) -> std::int64_t {
            if (other == avoided || !schedule_.is_available(stage, other)) return kBlocked;
            const ClassId its = signatures_.class_of(other);
            return its != id && signatures_.is_open(its) ? 1 : 0;
          },
          [&](std::span<const PortId> links) { return 64 * signatures_.pairs_parted(links) - std::ssize(links); },
          kCandidates, tries};
      RoutedFlow flow = search_.best_through(link, goal);
      if (flow.links.empty()) continue;
      signatures_.add_flow(flow.links);
      schedule_.place(stage, std::move(flow));
      return true;
    }
    return false;
  }

  const FlowCensus& census_;
  Signatures& signatures_;
  Schedule& schedule_;
  FlowSearch search_;
};

std::vector<std::vector<PortId>> separate_from(const std::vector<std::vector<Flow>>& first_stages,
                                               const FlowCensus& census, const LinkSet& wanted, Schedule& schedule) {
  Signatures signatures(census, wanted);
  for (const std::span<const PortId> path : schedule.paths()) signatures.add_flow(path);
  Separator separator(census, signatures, schedule);
  for (const std::vector<Flow>& flows : first_stages) separator.offer(flows);
  for (std::size_t stage = 0; stage < schedule.stages(); ++stage) separator.fill(stage, tries_after(0));
  for (std::size_t round = 0; !separator.open_classes().empty(); ++round) {
    separator.fill(schedule.add_stage(), tries_after(round));
  }
  std::vector<std::vector<PortId>> alike;
  for (const ClassId id : signatures.classes()) {
    if (signatures.members(id).size() > 1 && signatures.matters(id))
      std::ranges::sort(alike.emplace_back(signatures.members(id)));
  }
  std::ranges::sort(alike);
  return alike;
}

}  // namespace

std::vector<std::vector<PortId>> separate_links(const FlowCensus& census, const LinkSet& wanted, Schedule& schedule) {
  IBWEAVE_ASSERT(
      std::ranges::all_of(wanted.ids().to_vector(), [&](PortId id) { return !wanted[id] || schedule.cover(id) > 0; }));
  Schedule greedy = schedule;
  std::vector<std::vector<PortId>> alike = separate_from(tree_shifts(census).separate, census, wanted, schedule);
  // Without the shifts the search is far slower, but on an uneven fabric it may save a stage.
  if (greedy.paths().size() > kFlowsWorthTwoTries && schedule.stages() <= greedy.stages() + kFewStages) return alike;
  separate_from({}, census, wanted, greedy);
  if (greedy.rows().back().stage < schedule.rows().back().stage) schedule = std::move(greedy);
  return alike;
}

}  // namespace ibweave::linktest
