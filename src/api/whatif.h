// What a failure would cost, or which would cost most.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/whatif/failure_series.h"
#include "api/json.h"
#include "api/routing_options.h"
#include "api/sets.h"

namespace ibweave::api {

/// With `each` or `random`, a series of failures. Otherwise one, of all that `remove` names.
struct WhatifRequest {
  RoutingOptions routing;
  verify::Assumed assumed;
  const Routing* tables = nullptr;  ///< before the failure; by default, fresh ones
  bool adaptive = false;            ///< under the model of adaptive routing, without tables or engines
  std::vector<std::string> remove;  ///< sets of nodes and cables
  std::optional<analysis::PartKind> each;
  std::optional<std::size_t> top;  ///< how many of the worst to list
  bool random = false;             ///< more and more parts fail together; cables, unless `each` says otherwise
  std::optional<CountOrShare> up_to;
  std::optional<std::size_t> trials;
  std::optional<std::size_t> seed;
  std::optional<analysis::Shard> shard;

  [[nodiscard]] bool is_series() const { return random || each.has_value(); }
};

/// "3/16". N/N and 0/N are the same shard, so that an array may count from 0 or from 1.
analysis::Shard parse_shard(std::string_view text);

struct Removal : analysis::Aftermath {
  std::vector<std::string> notes;
  std::vector<analysis::PartName> lost_names;    ///< of `lost_hosts`, by name
  std::optional<verify::Transition> transition;  ///< on the remains
};

/// Has a removal or a series, unless the engines refuse the whole fabric.
struct WhatifResult {
  std::string engine;
  std::vector<std::string> notes;
  analysis::Impact before;
  std::optional<verify::Premises> premises;  ///< of that verdict; not every release's shards have them
  std::optional<Removal> removal;
  std::optional<analysis::FailureSeries> series;
  std::optional<std::size_t> top;

  /// The worst after any failure. Unsafe tables at the start have been mended, and a note says so. What their files
  /// leave open stays open.
  [[nodiscard]] verify::Verdict verdict() const;
};

/// Throws InputError for options that do not go together.
void check_options(const WhatifRequest& request);
/// For a request with `adaptive`.
void warn_of_idle_options(const WhatifRequest& request, bool has_tables, const Context& context);
WhatifResult whatif(const Fabric& fabric, const WhatifRequest& request, const Context& context = {});
/// That of a shard is what merge_whatif() reads.
Json to_json(const WhatifResult& result);
/// The result that one run would have given, from a file for each of its shards.
WhatifResult merge_whatif(const std::vector<std::string>& paths, std::optional<std::size_t> top = {});

/// The verdict, "refused", or "ideal".
std::string_view verdict_word(const analysis::Impact& impact);

}  // namespace ibweave::api
