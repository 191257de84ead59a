#include "pipeline/plane_by_plane.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/planes.h"
#include "fabric/renumbering.h"
#include "fabric/switch_graph.h"
#include "pipeline/carry_request.h"
#include "support/text.h"
#include "tables/carry_over.h"

namespace ibweave {
namespace {

constexpr std::string_view kOneSl = "a path has one SL for all its planes";

class PlaneRouter {
 public:
  PlaneRouter(const Fabric& fabric, const RouteRequest& request)
      : fabric_(fabric), request_(request), islands_(find_islands(fabric)), routing_{ForwardingTables(fabric)} {}

  EngineResult run(const RunEngine& run_engine) && {
    for (const std::vector<SwitchId>& island : islands_) {
      const Fabric plane = island_as_fabric(fabric_, island);
      RouteRequest request = request_for(plane);
      std::optional<Routing> previous;
      if (request_.previous != nullptr) {
        request.previous = &previous.emplace(carry_over(fabric_, *request_.previous, plane));
      }
      const EngineResult result = run_engine(plane, request);
      if (const auto* refusal = std::get_if<Refusal>(&result)) {
        return Refusal{fmt::format("in the plane of {}, {}", name_of(fabric_, island.front()), refusal->reason)};
      }
      const auto& solution = std::get<Solution>(result);
      if (!solution.routing.path_sls.all_zero() || !solution.routing.sl2vl.empty()) {
        return Refusal{
            fmt::format("the plane of {} would need lanes, but {}", name_of(fabric_, island.front()), kOneSl)};
      }
      add_routing(plane, solution.routing);
      notes_.push_back(solution.notes);
    }
    complete_routing();
    return Solution{std::move(routing_), joined_notes()};
  }

 private:
  [[nodiscard]] RouteRequest request_for(const Fabric& plane) const {
    RouteRequest request = carry_request(fabric_, request_, plane);
    request.auto_options.lanes = 1;
    request.repair.lane_limit = 1;
    if (request.repair.max_changes) *request.repair.max_changes /= islands_.size();
    request.groups = request_.groups;
    for (MulticastGroup& group : request.groups) group.members = Renumbering(fabric_, plane)(group.members);
    return request;
  }

  /// The largest island gives the order of the hosts.
  void add_routing(const Fabric& plane, const Routing& part) {
    const Renumbering whole(plane, fabric_);
    for (const SwitchId id : plane.switches()) {
      std::ranges::copy(part.tables.row(id), routing_.tables.row(whole(id)).begin());
    }
    for (const MulticastTree& tree : part.multicast) {
      MulticastTree& joined = trees_.try_emplace(tree.mlid, MulticastTree{tree.mlid, tree.sl}).first->second;
      std::ranges::copy(whole(tree.ports), std::back_inserter(joined.ports));
    }
    if (!notes_.empty()) return;
    for (const EndpointId host : part.host_order) routing_.host_order.push_back(host.valid() ? whole(host) : host);
  }

  void complete_routing() {
    for (auto& [mlid, tree] : trees_) {
      std::ranges::sort(tree.ports);
      routing_.multicast.push_back(std::move(tree));
    }
    std::vector<EndpointId> placed = routing_.host_order;
    std::ranges::sort(placed);
    std::ranges::set_difference(fabric_.hosts(), placed, std::back_inserter(routing_.host_order));
  }

  /// What holds for every plane is said once.
  [[nodiscard]] std::vector<std::string> joined_notes() const {
    std::vector<std::string> notes{
        fmt::format("Routed each of the {} on its own.", counted(fabric_.plane_count(), "plane"))};
    if (request_.auto_options.lanes > 1) notes.push_back(fmt::format("The budget is 1 lane, since {}.", kOneSl));
    for (std::size_t i = 0; i < notes_.size(); ++i) {
      for (const std::string& note : notes_[i]) {
        const auto has_it = [&](const std::vector<std::string>& all) { return std::ranges::count(all, note) > 0; };
        if (!std::ranges::all_of(notes_, has_it)) {
          notes.push_back(fmt::format("In the plane of {}: {}", name_of(fabric_, islands_[i].front()), note));
        } else if (i == 0) {
          notes.push_back(note);
        }
      }
    }
    return notes;
  }

  const Fabric& fabric_;
  const RouteRequest& request_;
  std::vector<std::vector<SwitchId>> islands_;
  Routing routing_;
  std::map<Lid, MulticastTree> trees_;
  std::vector<std::vector<std::string>> notes_;  // of each island so far
};

}  // namespace

EngineResult route_plane_by_plane(const Fabric& fabric, const RouteRequest& request, const RunEngine& run_engine) {
  return PlaneRouter(fabric, request).run(run_engine);
}

}  // namespace ibweave
