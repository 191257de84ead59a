#include "engines/tree/entry_rerouter.h"

#include <algorithm>
#include <limits>

#include "support/random.h"
#include "support/vectors.h"

namespace ibweave::engines {
namespace {

class EntryRerouter final : public Rerouter {
 public:
  EntryRerouter(const PassState& pass, const UpDownRule& rule, Placement placement)
      : pass_(pass),
        placement_(placement),
        graph_(pass.graph),
        loads_(pass.loads),
        choices_(rule),
        old_(graph_),
        new_(graph_),
        cost_(graph_.vertices().size()),
        steps_(graph_.vertices().size()),
        on_old_path_of_(graph_.vertices().size()),
        surcharges_(pass.siblings.trees.empty() ? 0 : graph_.channels().size()) {
    for (const Vertex v : graph_.vertices()) {
      if (!graph_.hosts(v).empty()) sources_.push_back(v);
    }
  }

  bool reroute(DestinationTrees& trees, std::size_t i, LoadChanges& changes) override {
    const Destination& destination = trees.destination(i);
    target_ = pass_.shifts != nullptr ? pass_.shifts->rank_of(destination.lid) : ShiftLoads::Rank();
    start(trees, i);
    if (placement_ == Placement::kOneByOne) {
      place_sources(destination, changes);
    } else {
      new_flow_ = sent_;
      new_.accumulate(new_flow_);
    }
    for (const Vertex v : graph_.vertices()) changes.move(old_.next[v], old_flow_[v], new_.next[v], new_flow_[v]);
    trees.store(i, new_);
    return true;
  }

 private:
  struct Step {
    Vertex to;
    float price = 0;
  };

  void start(const DestinationTrees& trees, std::size_t i) {
    const Destination& destination = trees.destination(i);
    choices_.aim_at(destination.home);
    trees.load(i, old_, choices_.order());
    pass_.demand.sources(destination, sent_);
    old_flow_ = sent_;
    old_.accumulate(old_flow_);
    new_ = old_;
    on_old_path_of_.fill(Vertex());
    surcharges_.fill(0);
    pass_.siblings.for_each_surcharge(graph_, destination, [&](Channel c, float amount) { surcharges_[c] += amount; });
    new_flow_.assign(graph_.vertices().size(), 0);
    grow_cheapest_tree();
  }

  [[nodiscard]] float surcharge(Channel c) const { return surcharges_.empty() ? 0 : surcharges_[c]; }
  [[nodiscard]] Load load_of_others(Vertex v, Channel c) const {
    return loads_[c] - (old_.next[v] == c ? old_flow_[v] : 0);
  }

  void grow_cheapest_tree() {
    cost_[new_.home] = 0;
    for (const Vertex v : std::span(new_.order).subspan(1)) {
      Channel best = old_.next[v];
      const auto beyond = [&](Channel c) { return surcharge(c) + cost_[graph_.to(c)]; };
      float least = tuning::kRerouteHysteresis * loads_.price(best, load_of_others(v, best)) + beyond(best);
      for (const Channel c : choices_.of(v)) {
        const float cost = loads_.prices()[c] + beyond(c);
        best = cost < least ? c : best;
        least = std::min(least, cost);
      }
      new_.next[v] = best;
      cost_[v] = least;
    }
  }

  void place_sources(const Destination& destination, LoadChanges& changes) {
    const Load usual = old_flow_[new_.home] / std::ssize(sources_);
    for (const Vertex v : std::span(new_.order).subspan(1)) steps_[v] = step_over(v, new_.next[v], usual);
    // The first sources choose for those that follow, so they take turns at being first.
    const std::size_t first = Random(destination.lid.index() + (pass_.passes_before << 16)).below(sources_.size());
    for (std::size_t k = 0; k < sources_.size(); ++k) {
      const Vertex source = sources_[k + first - (k + first < sources_.size() ? 0 : sources_.size())];
      if (source == new_.home) continue;
      place(source);
      for (Vertex v = source; v != new_.home; v = steps_[v].to) {
        new_flow_[v] += sent_[source];
        steps_[v] = step_over(v, new_.next[v], usual);
      }
      if (target_.valid()) note_shifts(source, changes);
    }
  }

  [[nodiscard, gnu::always_inline]] Step step_over(Vertex v, Channel c, Load sent) const {
    const float others = loads_.fullness(c, load_of_others(v, c));
    const float own = loads_.fullness(c, new_flow_[v]);
    return {graph_.to(c), tuning::kIdlePrice + surcharge(c) +
                              std::max(others - merging_ * own, tuning::kLeastMergedPrice * others) +
                              ChannelLoads::steep_price(others + own + loads_.fullness(c, sent) / 2)};
  }

  IBWEAVE_WIDE_VECTORS void place(Vertex source) {
    for (Vertex v = source; v != new_.home; v = graph_.to(old_.next[v])) on_old_path_of_[v] = source;
    const bool has_shifts = target_.valid() && pass_.shifts->senders(source) > 0;
    const float per_flow_met = has_shifts ? tuning::kShiftWeight * static_cast<float>(graph_.host_count()) /
                                                static_cast<float>(pass_.shifts->senders(source))
                                          : 0;
    for (Vertex v = source; v != new_.home && new_flow_[v] == 0; v = graph_.to(new_.next[v])) {
      const std::span<const Channel> choices = choices_.of(v);
      if (choices.size() == 1) continue;
      const Channel present = new_.next[v];
      float least = tuning::kRerouteHysteresis *
                    roll_out(source, v, present, per_flow_met, std::numeric_limits<float>::infinity());
      for (const Channel c : choices) {
        const float cost = c == present ? least : roll_out(source, v, c, per_flow_met, least);
        if (cost >= least) continue;
        least = cost;
        new_.next[v] = c;
      }
    }
  }

  /// What it costs the source to go on from `start` over `first`. It stops early at `bound`.
  [[nodiscard, gnu::always_inline]] float roll_out(Vertex source, Vertex start, Channel first, float per_flow_met,
                                                   float bound) const {
    const Step step = step_over(start, first, sent_[source]);
    float cost = step.price;
    for (Vertex v = step.to; v != new_.home; v = steps_[v].to) cost += steps_[v].price;
    Vertex v = start;
    for (Channel c = first; c.valid() && per_flow_met > 0 && cost < bound; c = new_.next[v = graph_.to(c)]) {
      const bool is_own = on_old_path_of_[v] == source && old_.next[v] == c;
      const Load met = Load{pass_.shifts->flows_met(source, target_, c)} - (is_own ? pass_.shifts->senders(source) : 0);
      cost += per_flow_met * loads_.fullness(c, met);
    }
    return cost;
  }

  void note_shifts(Vertex source, LoadChanges& changes) {
    for (Vertex v = source; v != new_.home; v = graph_.to(new_.next[v])) {
      if (on_old_path_of_[v] == source && old_.next[v] == new_.next[v]) {
        on_old_path_of_[v] = Vertex();
      } else {
        changes.shifts.push_back({source, target_, new_.next[v], true});
      }
    }
    for (Vertex v = source; v != new_.home; v = graph_.to(old_.next[v])) {
      if (on_old_path_of_[v] == source) changes.shifts.push_back({source, target_, old_.next[v], false});
    }
  }

  PassState pass_;
  Placement placement_;
  const SwitchGraph& graph_;
  const ChannelLoads& loads_;
  float merging_ = tuning::kMerging / static_cast<float>(1 + pass_.passes_before);
  UpDownChoices choices_;
  std::vector<Vertex> sources_;

  ShiftLoads::Rank target_;  // none unless its shifts are priced
  IdVector<Vertex, Load> sent_;
  DestinationTree old_;
  IdVector<Vertex, Load> old_flow_;
  DestinationTree new_;
  IdVector<Vertex, Load> new_flow_;  // of the sources that are in place
  IdVector<Vertex, float> cost_;
  IdVector<Vertex, Step> steps_;  // over the present entries, for a source of the usual size
  IdVector<Vertex, Vertex> on_old_path_of_;
  Prices surcharges_;  // empty without siblings
};

}  // namespace

RerouterFactory entry_rerouters(const UpDownRule& rule, Placement placement) {
  return [&rule, placement](const PassState& pass) { return std::make_unique<EntryRerouter>(pass, rule, placement); };
}

}  // namespace ibweave::engines
