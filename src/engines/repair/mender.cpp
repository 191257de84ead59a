#include "engines/repair/mender.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/parallel.h"

namespace ibweave::engines {
namespace {

constexpr float kNoBid = std::numeric_limits<float>::infinity();
constexpr std::size_t kMostSteppingAside = 3;

}  // namespace

Mender::Mender(RepairState& state, const MendingRules& rules)
    : state_(state),
      graph_(state.index.graph()),
      rules_(rules),
      hop_price_(state.loads.mean_price()),
      editor_(state),
      best_key_(graph_.vertices().size()),
      refused_in_(graph_.channels().size()),
      escaped_(graph_.vertices().size()) {}

/// Reading a column takes longer than mending a few entries, so that is done ahead, on all cores.
std::size_t Mender::mend(std::span<const Lid> lids, const Control& control) {
  constexpr std::size_t kBatch = 32;
  std::vector<Column> columns(std::min(kBatch, lids.size()), Column(graph_));
  for (std::size_t first = 0; first < lids.size(); first += kBatch) {
    control.checkpoint("repairing", first, lids.size());
    const std::span<Column> batch = std::span(columns).first(std::min(kBatch, lids.size() - first));
    parallel_blocks(batch.size(), 8, [&](std::size_t from, std::size_t to) {
      for (std::size_t i = from; i < to; ++i) batch[i].load(state_.index, state_.tables, lids[first + i]);
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (!mend(batch[i])) return first + i;
    }
  }
  return lids.size();
}

bool Mender::mend(Column& column) {
  editor_.open(column);
  escaped_.fill(false);
  if (!rules_.trust_routes) retest_routes();
  for (std::vector<Vertex> stranded = grow(); !stranded.empty(); stranded = grow()) {
    if (!state_.waits.is_patient()) {
      state_.waits.set_patience(Patience::kEndless);
      continue;
    }
    if (state_.hitless) return false;
    bool moved = false;
    for (std::size_t depth = 1; depth <= kMostSteppingAside && !moved; ++depth) {
      moved = std::ranges::any_of(stranded, [&](Vertex v) { return make_way(v, depth); });
    }
    if (!moved && !escape(stranded.front())) return false;
  }
  editor_.close();
  return true;
}

/// Keeps the routes that are safe, from the home outwards.
void Mender::retest_routes() {
  IdVector<Vertex, Channel> wanted(graph_.vertices().size());
  for (const Vertex v : graph_.vertices()) {
    wanted[v] = editor_.next(v);
    editor_.set(v, Channel());
  }
  std::vector<Vertex> queue{editor_.home()};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    for (const Channel back : graph_.out(queue[head])) {
      const Vertex v = graph_.to(back);
      if (wanted[v] == graph_.reverse(back) && editor_.try_set(v, wanted[v])) queue.push_back(v);
    }
  }
}

/// Dijkstra's search, in which a switch makes its next best offer when one is refused. Returns those that are left
/// without a route.
std::vector<Vertex> Mender::grow() {
  ++growth_;
  std::vector<Vertex> stranded;
  for (const Vertex v : graph_.vertices()) {
    if (!editor_.has_route(v)) find_offer(stranded.emplace_back(v));
  }
  while (!offers_.empty()) {
    const auto [key, c] = offers_.top();
    offers_.pop();
    const Vertex v = graph_.from(c);
    if (editor_.has_route(v) || key != best_key_[v] || refused_in_[c] == growth_) continue;
    if (!editor_.try_set(v, c)) {
      refused_in_[c] = growth_;
      find_offer(v);
      continue;
    }
    const float cost = editor_.cost_from(v);
    for (const Channel back : graph_.out(v)) {
      if (!editor_.has_route(graph_.to(back))) consider(graph_.reverse(back), cost);
    }
  }
  std::erase_if(stranded, [&](Vertex v) { return editor_.has_route(v); });
  return stranded;
}

void Mender::find_offer(Vertex v) {
  best_key_[v] = kNoBid;
  for (const Channel c : graph_.out(v)) {
    if (editor_.has_route(graph_.to(c)) && refused_in_[c] != growth_) consider(c, editor_.cost_from(graph_.to(c)));
  }
}

void Mender::consider(Channel c, float cost_beyond) {
  const Vertex v = graph_.from(c);
  const Channel old = editor_.before().next[v];
  float key = cost_beyond + editor_.price(c);
  if (c == old) {
    key = rules_.sparing ? 0 : key - hop_price_ / 16;
  } else if (rules_.sparing && old.valid() && refused_in_[old] != growth_) {
    key += 1000 * hop_price_;  // waits for the old way to be mended
  }
  if (key >= best_key_[v]) return;
  if (const Channel onward = editor_.next(graph_.to(c)); onward.valid() && rules_.novelty_toll > 0) {
    const Wait turn{c, onward, Lane(0), state_.lanes.lane(c, onward, Sl(0))};
    if (!state_.waits.has(turn)) key += rules_.novelty_toll * hop_price_;
  }
  if (key < best_key_[v]) offers_.push({best_key_[v] = key, c});
}

/// The channels to neighbours that have a route, the cheapest first.
std::vector<Channel> Mender::ways_on(Vertex v) const {
  std::vector<Offer> offers;
  for (const Channel c : graph_.out(v)) {
    if (editor_.has_route(graph_.to(c)) && c != editor_.next(v))
      offers.push_back({editor_.price(c) + editor_.cost_from(graph_.to(c)), c});
  }
  std::ranges::sort(offers);
  std::vector<Channel> ways(offers.size());
  std::ranges::transform(offers, ways.begin(), &Offer::channel);
  return ways;
}

/// Looks for a path of `depth` switches beyond `v` that can all change their entry, and then take `v` on.
bool Mender::make_way(Vertex v, std::size_t depth) {
  constexpr std::size_t kMostTrials = 2000;
  std::vector<Channel> path;
  const auto try_path = [&] {
    const std::size_t mark = state_.waits.mark();
    std::vector<std::pair<Vertex, Channel>> undo;
    for (auto c = path.rbegin(); c != path.rend(); ++c) {
      undo.emplace_back(graph_.from(*c), editor_.next(graph_.from(*c)));
      if (editor_.try_set(graph_.from(*c), *c)) continue;
      for (; !undo.empty(); undo.pop_back()) editor_.set(undo.back().first, undo.back().second);
      state_.waits.undo(mark);
      return false;
    }
    return true;
  };
  std::vector<std::vector<Channel>> untried{ways_on(v)};
  std::ranges::reverse(untried.back());
  for (std::size_t trials = 0; !untried.empty() && trials < kMostTrials;) {
    if (untried.back().empty()) {
      untried.pop_back();
      continue;
    }
    path.resize(untried.size());
    path.back() = untried.back().back();
    untried.back().pop_back();
    const Vertex beyond = graph_.to(path.back());
    if (path.size() > depth) {
      ++trials;
      if (try_path()) return true;
    } else if (beyond != editor_.home() && !escaped_[beyond]) {
      std::ranges::reverse(untried.emplace_back(ways_on(beyond)));
    }
  }
  return false;
}

bool Mender::escape(Vertex v) {
  if (rules_.reserved == nullptr || escaped_[v]) return false;
  const IdVector<Vertex, Channel> toward_home = rules_.reserved->toward(editor_.home());
  for (; v != editor_.home(); v = graph_.to(toward_home[v])) {
    escaped_[v] = true;
    editor_.set(v, toward_home[v]);
  }
  retest_routes();
  return true;
}

}  // namespace ibweave::engines
