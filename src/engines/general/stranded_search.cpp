#include "engines/general/stranded_search.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "engines/tuning.h"

namespace ibweave::engines {

bool StrandedSearch::mend() {
  steps_ = 0;
  farthest_ = tree_.cost(tree_.routes().order.back());
  const bool complete = attach_stranded();
  model_.stranded_work->spend(steps_);
  return complete;
}

bool StrandedSearch::attach_stranded() {
  searches_.fill(0);
  for (std::size_t i = 0; !tree_.is_complete(); i = (i + 1) % graph_.vertices().size()) {
    if (steps_ > tuning::kMostStepsPerChannel * graph_.channels().size()) return escape_all();
    const Vertex v(i);
    if (tree_.attached(v)) continue;
    if (searches_[v] == kEscaped) return false;
    std::vector<Channel> path;
    if (searches_[v]++ < tuning::kMostSearches) path = search_forwards(v);
    if (path.empty()) {
      escape(v, model_.escape->toward(tree_.home()));
      reattach_all();
    } else {
      steps_ += tree_.take_path(path);
    }
  }
  if (tree_.has_stale_order()) reattach_all();
  return true;
}

bool StrandedSearch::escape(Vertex source, const IdVector<Vertex, Channel>& toward_home) {
  const bool is_new = searches_[source] != kEscaped;
  for (Vertex v = source; v != tree_.home(); v = graph_.to(toward_home[v])) {
    searches_[v] = kEscaped;
    tree_.routes().next[v] = toward_home[v];
  }
  return is_new;
}

bool StrandedSearch::escape_all() {
  reattach_all();
  const IdVector<Vertex, Channel> toward_home = model_.escape->toward(tree_.home());
  while (!tree_.is_complete()) {
    bool escaped = false;
    for (const Vertex v : graph_.vertices()) escaped |= !tree_.attached(v) && escape(v, toward_home);
    if (!escaped) return false;
    reattach_all();
  }
  return true;
}

std::vector<Channel> StrandedSearch::search_forwards(Vertex source) {
  struct Step {
    Channel channel;
    deadlock::LanePlan::State state;
    std::size_t previous;
    float paid;
  };
  std::vector<Step> steps;
  using Entry = std::pair<float, std::size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  const auto reach = [&](Channel c, deadlock::LanePlan::State state, std::size_t previous, float paid, float estimate) {
    if ((searched_[c] & deadlock::only(state)) != 0) return;
    searched_[c] |= deadlock::only(state);
    open.emplace(tree_.price(c) + (tree_.attached(graph_.to(c)) ? paid + tree_.cost(graph_.to(c)) : estimate),
                 steps.size());
    steps.push_back({c, state, previous, paid + tree_.price(c)});
  };
  for (const Channel c : graph_.out(source)) {
    reach(c, plan_.first_state(source, tree_.home()), SIZE_MAX, 0, farthest_);
  }
  std::vector<Channel> path;
  while (!open.empty() && path.empty()) {
    const auto [estimate, index] = open.top();
    open.pop();
    const Step step = steps[index];
    const Vertex v = graph_.to(step.channel);
    if (tree_.attached(v) && (tree_.arriving_over(step.channel) & deadlock::only(step.state)) != 0) {
      for (std::size_t i = index; i != SIZE_MAX; i = steps[i].previous) path.push_back(steps[i].channel);
      continue;
    }
    if (searches_[v] == kEscaped) continue;
    steps_ += graph_.out(v).size();
    for (const Channel out : graph_.out(v)) {
      const deadlock::Turn turn = turns_.between(step.channel, out);
      if ((model_.rules[turn].allowed & deadlock::only(step.state)) == 0) continue;
      reach(out, plan_.state_after(turn, step.state), index, step.paid, estimate);
    }
  }
  for (const Step& step : steps) searched_[step.channel] = 0;
  std::ranges::reverse(path);
  return path;
}

void StrandedSearch::reattach_all() {
  steps_ += graph_.vertices().size();
  tree_.reattach_all();
}

}  // namespace ibweave::engines
