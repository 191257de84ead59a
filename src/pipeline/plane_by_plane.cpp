#include "pipeline/plane_by_plane.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/planes.h"
#include "fabric/renumbering.h"
#include "fabric/switch_graph.h"
#include "pipeline/carry_request.h"
#include "support/text.h"
#include "tables/carry_over.h"
#include "tables/changes.h"

namespace ibweave::pipeline {
namespace {

constexpr std::string_view kOneSl = "a path has one SL for all its planes";

class PlaneRouter {
 public:
  PlaneRouter(const Fabric& fabric, const RouteRequest& request, const RunEngine& run_engine)
      : fabric_(fabric),
        request_(request),
        run_engine_(run_engine),
        islands_(fabric.islands().switches),
        routing_{ForwardingTables(fabric)},
        parts_(islands_.size()) {}

  engines::EngineResult run() && {
    const std::optional<std::uint64_t> budget = request_.repair.max_changes;
    for (std::size_t i = 0; i < islands_.size(); ++i) route_island(i, budget);
    if (budget && total_changes() > *budget) share_out(*budget);
    if (refusal_) return *refusal_;
    complete_routing();
    return engines::Solution{std::move(routing_), joined_notes()};
  }

 private:
  /// What an island's latest routing gave besides its tables, in the ids of the whole fabric.
  struct Part {
    std::vector<MulticastTree> trees;
    Notes notes;
    std::uint64_t changes = 0;
  };

  void route_island(std::size_t i, std::optional<std::uint64_t> budget) {
    if (refusal_) return;
    const Fabric plane = island_as_fabric(fabric_, islands_[i]);
    RouteRequest request = request_for(plane);
    request.repair.max_changes = budget;
    std::optional<Routing> previous;
    if (request_.previous != nullptr) {
      request.previous = &previous.emplace(carry_over(fabric_, *request_.previous, plane));
    }
    const engines::EngineResult result = run_engine_(plane, request);
    refusal_ = refusal_of(result, islands_[i].front());
    if (refusal_) return;
    const auto& solution = std::get<engines::Solution>(result);
    parts_[i] = {.notes = solution.notes};
    if (previous && budget) parts_[i].changes = count_changed_entries(plane, previous->tables, solution.routing.tables);
    add_routing(i, plane, solution.routing);
  }

  [[nodiscard]] std::optional<engines::Refusal> refusal_of(const engines::EngineResult& result, SwitchId chip) const {
    if (const auto* refusal = std::get_if<engines::Refusal>(&result)) {
      return engines::Refusal{fmt::format("in the plane of {}, {}", name_of(fabric_, chip), refusal->reason)};
    }
    const Routing& routing = std::get<engines::Solution>(result).routing;
    if (!routing.needs_lanes()) return {};
    return engines::Refusal{fmt::format("the plane of {} would need lanes, but {}", name_of(fabric_, chip), kOneSl)};
  }

  [[nodiscard]] std::uint64_t total_changes() const {
    std::uint64_t total = 0;
    for (const Part& part : parts_) total += part.changes;
    return total;
  }

  /// Each island has had the whole budget, which shows what it can use. What must change comes first. The rest is
  /// shared equally, and those that want least go first, so that what they leave passes on.
  void share_out(std::uint64_t budget) {
    std::vector<std::pair<std::uint64_t, std::size_t>> wishes;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const std::uint64_t wanted = parts_[i].changes;
      if (wanted == 0) continue;
      route_island(i, 0);
      wishes.emplace_back(wanted - std::min(wanted, parts_[i].changes), i);
    }
    if (total_changes() > budget) return;
    std::ranges::sort(wishes);
    std::uint64_t spare = budget - total_changes();
    std::size_t waiting = wishes.size();
    for (const auto& [wish, i] : wishes) {
      const std::uint64_t forced = parts_[i].changes;
      route_island(i, forced + spare / waiting--);
      spare -= std::min(spare, parts_[i].changes - std::min(parts_[i].changes, forced));
    }
  }

  [[nodiscard]] RouteRequest request_for(const Fabric& plane) const {
    RouteRequest request = carry_request(fabric_, request_, plane);
    request.auto_options.lanes = 1;
    request.repair.lane_limit = 1;
    request.groups = request_.groups;
    for (engines::MulticastGroup& group : request.groups) group.members = Renumbering(fabric_, plane)(group.members);
    return request;
  }

  /// The largest island gives the order of the hosts.
  void add_routing(std::size_t i, const Fabric& plane, const Routing& part) {
    const Renumbering whole(plane, fabric_);
    for (const SwitchId id : plane.switches()) {
      std::ranges::copy(part.tables.row(id), routing_.tables.row(whole(id)).begin());
    }
    for (const MulticastTree& tree : part.multicast) parts_[i].trees.push_back({tree.mlid, tree.sl, whole(tree.ports)});
    if (i > 0) return;
    routing_.host_order.clear();
    for (const EndpointId host : part.host_order) routing_.host_order.push_back(host.valid() ? whole(host) : host);
  }

  void complete_routing() {
    std::map<Lid, MulticastTree> trees;
    for (const Part& part : parts_) {
      for (const MulticastTree& tree : part.trees) {
        MulticastTree& joined = trees.try_emplace(tree.mlid, MulticastTree{tree.mlid, tree.sl}).first->second;
        std::ranges::copy(tree.ports, std::back_inserter(joined.ports));
      }
    }
    for (auto& [mlid, tree] : trees) {
      std::ranges::sort(tree.ports);
      routing_.multicast.push_back(std::move(tree));
    }
    std::vector<EndpointId> placed = routing_.host_order;
    std::ranges::sort(placed);
    std::ranges::set_difference(fabric_.hosts(), placed, std::back_inserter(routing_.host_order));
  }

  /// What holds for every plane is said once.
  [[nodiscard]] Notes joined_notes() const {
    Notes notes{{fmt::format("Routed each of the {} on its own.", counted(fabric_.plane_count(), "plane"))}};
    if (request_.auto_options.lanes > 1) notes.push_back({fmt::format("The budget is 1 lane, since {}.", kOneSl)});
    std::map<std::string_view, std::set<std::size_t>> islands_with;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      for (const Note& note : parts_[i].notes) islands_with[note.text].insert(i);
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      for (const Note& note : parts_[i].notes) {
        if (islands_with[note.text].size() < parts_.size()) {
          notes.push_back({fmt::format("In the plane of {}: {}", name_of(fabric_, islands_[i].front()), note.text),
                           note.is_routine});
        } else if (i == 0) {
          notes.push_back(note);
        }
      }
    }
    return notes;
  }

  const Fabric& fabric_;
  const RouteRequest& request_;
  const RunEngine& run_engine_;
  const std::vector<std::vector<SwitchId>>& islands_;
  Routing routing_;
  std::vector<Part> parts_;
  std::optional<engines::Refusal> refusal_;
};

}  // namespace

engines::EngineResult route_plane_by_plane(const Fabric& fabric, const RouteRequest& request,
                                           const RunEngine& run_engine) {
  return PlaneRouter(fabric, request, run_engine).run();
}

}  // namespace ibweave::pipeline
