#include "linktest/schedule.h"

#include <algorithm>
#include <utility>

namespace ibweave::linktest {

Schedule::Schedule(const FlowCensus& census)
    : census_(&census), sole_source_(census.fabric().ports().size()), cover_(sole_source_.size()) {
  for (const PortId link : census.fabric().switch_ports()) {
    if (!census.use(link).fed) sole_source_[link] = census.fabric().switch_at(link);
  }
}

std::size_t Schedule::add_stage() {
  idle_senders_.emplace_back(census_->fabric().switches().size());
  for (const SourceGroup& group : census_->groups()) idle_senders_.back()[group.home] = group.hosts.size();
  holders_.emplace_back(cover_.size());
  return holders_.size() - 1;
}

void Schedule::remove_last_stage() {
  for (const FlowId id : holders_.back()) {
    if (id.valid()) remove(id);
  }
  holders_.pop_back();
  idle_senders_.pop_back();
}

RoutedFlow Schedule::fit(std::size_t stage, Flow flow) const {
  const Fabric& fabric = census_->fabric();
  if (!census_->can_answer(fabric.endpoint(fabric.owner(flow.to)).home, flow.from)) return {};
  std::vector<PortId> links = links_of(census_->routes(), flow);
  if (std::ranges::any_of(links, [&](PortId link) { return holder(stage, link).valid(); })) return {};
  return {flow, std::move(links)};
}

void Schedule::place(std::size_t stage, RoutedFlow flow) {
  if (vacant_.empty()) vacant_.push_back(flows_.add({}));
  const FlowId id = vacant_.back();
  vacant_.pop_back();
  for (const PortId link : flow.links) {
    IBWEAVE_ASSERT(!holder(stage, link).valid());
    holders_[stage][link] = id;
    ++cover_[link];
  }
  --idle_senders_[stage][census_->fabric().endpoint(flow.flow.from).home];
  flows_[id] = {stage, std::move(flow)};
}

void Schedule::remove(FlowId id) {
  for (const PortId link : links(id)) {
    holders_[flows_[id].stage][link] = FlowId();
    --cover_[link];
  }
  ++idle_senders_[flows_[id].stage][census_->fabric().endpoint(flows_[id].routed.flow.from).home];
  flows_[id] = {};
  vacant_.push_back(id);
}

std::vector<std::span<const PortId>> Schedule::paths() const {
  std::vector<std::span<const PortId>> paths;
  for (const FlowId id : flows_.ids()) {
    if (!links(id).empty()) paths.push_back(links(id));
  }
  return paths;
}

std::vector<PlanRow> Schedule::rows() const {
  std::vector<PlanRow> rows;
  for (const auto& [stage, routed] : flows_) {
    if (!routed.links.empty()) rows.push_back({stage, routed.flow});
  }
  std::ranges::sort(rows);
  std::size_t number = 0;
  std::size_t previous = SIZE_MAX;
  for (PlanRow& row : rows) {
    if (std::exchange(previous, row.stage) != row.stage) ++number;
    row.stage = number;
  }
  return rows;
}

}  // namespace ibweave::linktest
