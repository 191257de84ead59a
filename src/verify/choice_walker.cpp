#include "verify/choice_walker.h"

#include <algorithm>

namespace ibweave::verify {

ChoiceWalker::ChoiceWalker(const SwitchModel& model, std::size_t sls)
    : model_(model),
      sls_(std::max(sls, model.sl_count())),
      lanes_(sls_ > model.sl_count() ? std::max(model.lane_count(), model.lanes_for(sls_)) : model.lane_count()),
      is_plain_(model.has_plain_lanes() && sls_ == 1),
      words_((model.most_ports() * lanes_ + 63) / 64),
      to_switches_(model.fabric().switches().size()),
      groups_(to_switches_.size()),
      seen_((groups_.size() + model.fabric().switch_ports().size()) * sls_) {
  IBWEAVE_ASSERT(model.is_adaptive());
  for (const SwitchId id : model.fabric().switches()) {
    has_rows_.add(!is_plain_ && model.routing().sl2vl.has_rows(id) ? 1 : 0);
    to_switches_[id] = model.ports_to_switches(id);
  }
}

void ChoiceWalker::aim_at(Lid lid) {
  lid_ = lid;
  ++round_;
  bits_.clear();
  for (const SwitchId id : groups_.ids()) groups_[id] = &model_.routing().groups.ports(id, lid);
}

/// A proven failure outweighs doubt, and of equals the first stands.
void ChoiceWalker::worsen(Outcome& outcome, const Outcome& other) {
  const auto harm = [](Fate fate) { return fate == Fate::kArrives ? 0 : is_unproven(fate) ? 1 : 2; };
  if (harm(other.fate) > harm(outcome.fate)) outcome = other;
}

/// The static port stays open to a packet that came in by it.
std::size_t ChoiceWalker::place_of(Arrival packet) {
  const PortId in = model_.fabric().port_id(packet.at, packet.in);
  const bool is_in_group = groups_[packet.at]->contains(packet.in);
  const bool is_barred = is_in_group && packet.in != model_.routing().tables.port(packet.at, lid_);
  if (is_barred) way_back_ = std::min(way_back_.value_or(std::pair(lid_, in)), std::pair(lid_, in));
  return is_barred || has_rows_[packet.at] != 0 ? groups_.size() + in.index() : packet.at.index();
}

void ChoiceWalker::open(Visit& visit, Arrival packet, Sl sl) {
  visit = {round_, static_cast<std::uint32_t>(bits_.size()), kManagementPort};
  for (std::size_t i = 0; i < words_; ++i) bits_.push_back(0);
  std::uint64_t* const words = &bits_[visit.first_word];
  const auto take = [&](const Hop& hop) {
    if (!hop.goes_on())
      return hop.fate == Fate::kArrives ? void() : worsen(visit.outcome, {hop.fate, hop.out, packet.at});
    const std::size_t bit = hop.out.index() * lanes_ + hop.lane.index();
    words[bit / 64] |= std::uint64_t{1} << bit % 64;
  };
  take(model_.forward(packet, lid_, sl, use_));
  const PortSet& group = *groups_[packet.at];
  if (is_plain_ && lanes_ == 1 && !group.contains(packet.in) && group.without(to_switches_[packet.at]).empty()) {
    for (std::size_t i = 0; i < words_; ++i) words[i] |= group.words()[i];
  } else {
    model_.other_choices(packet, lid_).for_each([&](PortNumber out) {
      take(model_.forward_by(packet, out, lid_, sl, use_));
    });
  }
  stack_.push_back({&visit, model_.fabric().ports(packet.at)[0], 0, words[0]});
}

void ChoiceWalker::close() {
  Visit& done = *stack_.back().visit;
  done.taking = PortNumber();
  stack_.pop_back();
  if (!stack_.empty() && done.outcome.fate != Fate::kArrives) worsen(stack_.back().visit->outcome, done.outcome);
}

}  // namespace ibweave::verify
