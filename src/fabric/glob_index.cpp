#include "fabric/glob_index.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <fnmatch.h>

#include "fabric/describe.h"
#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave {
inline namespace fabric {
namespace {

constexpr std::string_view kWildcards = "*?";

}  // namespace

bool is_glob(std::string_view name) { return name.find_first_of(kWildcards) != std::string_view::npos; }

GlobIndex::GlobIndex(const Fabric& fabric, std::vector<Entry> entries)
    : entries_(std::move(entries)), rank_(fabric.nodes().size()) {
  std::ranges::sort(entries_, {}, &Entry::name);
  std::vector<std::pair<std::string, NodeId>> order;
  for (const NodeId id : fabric.nodes()) order.emplace_back(natural_order_key(trim(fabric.node(id).description)), id);
  std::ranges::sort(order);
  for (std::size_t i = 0; i < order.size(); ++i) rank_[order[i].second] = i;
}

std::vector<NodeId> GlobIndex::matches(const std::string& glob, const Location& where) {
  const std::string start = glob.substr(0, glob.find_first_of(kWildcards));
  std::vector<NodeId> found;
  for (auto entry = std::ranges::lower_bound(entries_, start, {}, &Entry::name);
       entry != entries_.end() && entry->name.starts_with(start); ++entry) {
    if (++trials_ > kMaxGlobTrials) {
      throw InputError(where, fmt::format("the globs call for over {} comparisons", with_commas(kMaxGlobTrials)),
                       "give fewer, or start each with some plain letters");
    }
    if (fnmatch(glob.c_str(), entry->name.c_str(), FNM_NOESCAPE) == 0) found.push_back(entry->node);
  }
  std::ranges::sort(found, {}, [&](NodeId id) { return rank_[id]; });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace fabric
}  // namespace ibweave
