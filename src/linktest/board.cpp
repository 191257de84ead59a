#include "linktest/board.h"

#include <algorithm>
#include <utility>

namespace ibweave {

std::size_t Board::add_stage() {
  holders_.emplace_back(cover_.size());
  return holders_.size() - 1;
}

void Board::remove_last_stage() {
  for (const FlowId id : holders_.back()) {
    if (id.valid()) remove(id);
  }
  holders_.pop_back();
}

void Board::place(std::size_t stage, RoutedFlow flow) {
  if (vacant_.empty()) vacant_.push_back(flows_.add({}));
  const FlowId id = vacant_.back();
  vacant_.pop_back();
  for (const PortId link : flow.links) {
    holders_[stage][link] = id;
    ++cover_[link];
  }
  flows_[id] = {stage, std::move(flow)};
}

void Board::remove(FlowId id) {
  for (const PortId link : links(id)) {
    holders_[flows_[id].stage][link] = FlowId();
    --cover_[link];
  }
  flows_[id] = {};
  vacant_.push_back(id);
}

std::vector<std::span<const PortId>> Board::paths() const {
  std::vector<std::span<const PortId>> paths;
  for (const FlowId id : flows_.ids()) {
    if (!links(id).empty()) paths.push_back(links(id));
  }
  return paths;
}

std::vector<PlanRow> Board::rows() const {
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

}  // namespace ibweave
