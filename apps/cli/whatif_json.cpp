#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "cli/whatif_report.h"
#include "formats/text/line_scanner.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

constexpr std::string_view kShardCure = "give the output of `whatif --shard I/N --json` for every I";

Json read_shard(const std::string& path) {
  formats::LineScanner scanner(path);
  std::string text;
  while (scanner.next()) text.append(scanner.line()) += '\n';
  constexpr int kDeepest = 8;
  const auto refuse_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kDeepest) throw InputError({path}, "this is not the report of a shard", kShardCure);
    return true;
  };
  try {
    return Json::parse(text, refuse_depth);
  } catch (const Json::parse_error& error) {
    const std::string_view read = std::string_view(text).substr(0, error.byte - 1);
    const auto line = static_cast<std::size_t>(std::ranges::count(read, '\n')) + (read.size() < text.size() ? 1 : 0);
    throw InputError({path, line}, "this is not JSON, or it is cut short", kShardCure);
  }
}

/// Throws what the JSON library throws for a report of another form.
void add_shard(Json shard, const std::string& path, Json& merged, std::map<std::size_t, std::string>& seen) {
  Json& sweep = shard.at("sweep");
  const auto number = sweep.at("shard").get<std::size_t>();
  const Json failures = std::exchange(shard.at("failures"), Json::array());
  sweep.erase("shard");
  if (seen.empty()) merged = shard;
  if (sweep != merged.at("sweep")) {
    throw InputError({path}, fmt::format("this is of another sweep than {}", seen.begin()->second),
                     "run every shard with the same fabric, tables and options");
  }
  if (const auto [other, is_new] = seen.emplace(number, path); !is_new)
    throw InputError({path}, fmt::format("shard {} is in {} too", number, other->second), "give each once");
  for (const Json& failure : failures) merged.at("failures").push_back(failure);
}

/// The lower, the worse.
auto rank_of(const Json& failure) {
  const auto negated = [&](const char* key) { return -failure.at(key).get<std::int64_t>(); };
  return std::tuple(failure.at("verdict") == "safe", negated("hosts_lost"), failure.at("ebb").get<double>(),
                    negated("max_routes"), negated("changed"), failure.at("index").get<std::size_t>());
}

/// Refused fabrics have no figures.
Json statistics_of(const std::vector<const Json*>& failures) {
  Json summary = {{"failures", failures.size()}};
  summary["not_safe"] = std::ranges::count_if(failures, [](const Json* one) { return one->at("verdict") != "safe"; });
  summary["losing_hosts"] = std::ranges::count_if(failures, [](const Json* one) { return one->at("hosts_lost") != 0; });
  for (const char* key : {"hosts_lost", "ebb", "max_routes", "changed"}) {
    std::vector<double> values;
    for (const Json* failure : failures) {
      if (failure->at("verdict") != "refused" || key == std::string_view("hosts_lost"))
        values.push_back(failure->at(key).get<double>());
    }
    summary[key] =
        values.empty()
            ? Json()
            : Json{{"min", std::ranges::min(values)},
                   {"mean", std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size())},
                   {"max", std::ranges::max(values)}};
  }
  return summary;
}

Json marked(Json node, const Fabric& fabric, NodeId id) {
  if (fabric.has_namesake(id)) node["shared_name"] = true;
  return node;
}

/// Every object with a name and a GUID.
std::vector<Json*> nodes_in(Json& report) {
  std::vector<Json*> nodes;
  for (std::vector<Json*> open{&report}; !open.empty();) {
    Json& value = *open.back();
    open.pop_back();
    if (value.contains("guid") && value.contains("name") && value["guid"].is_string() && value["name"].is_string()) {
      nodes.push_back(&value);
    } else if (value.is_structured()) {
      for (Json& inner : value) open.push_back(&inner);
    }
  }
  return nodes;
}

/// Not every release marks them. A name is shared if any shard says so, or if two GUIDs have it.
void mark_shared_names(Json& failures) {
  const auto name_in = [](const Json* node) { return std::string(trim(node->at("name").get<std::string>())); };
  const std::vector<Json*> nodes = nodes_in(failures);
  std::map<std::string, Json> first_guid;
  std::set<std::string> shared;
  for (const Json* node : nodes) {
    const Json& guid = first_guid.try_emplace(name_in(node), node->at("guid")).first->second;
    if (guid != node->at("guid") || node->contains("shared_name")) shared.insert(name_in(node));
  }
  shared.erase("");
  for (Json* node : nodes) {
    if (shared.contains(name_in(node))) (*node)["shared_name"] = true;
  }
}

}  // namespace

Json impact_json(const analysis::Impact& impact) {
  return {{"hosts_lost", impact.hosts_lost},
          {"verdict", impact.verdict ? to_string(*impact.verdict) : "refused"},
          {"ebb", impact.ebb},
          {"max_routes", impact.max_routes},
          {"changed", impact.changed}};
}

Json marked_ends_json(const Fabric& fabric, PortId port) {
  const Json ends = ends_json(fabric, port);
  return Json::array({marked(ends[0], fabric, fabric.port(port).node),
                      marked(ends[1], fabric, fabric.port(fabric.port(port).peer).node)});
}

Json part_json(const Fabric& fabric, const Equipment& part) {
  if (!part.cables.empty()) return {{"ends", marked_ends_json(fabric, part.cables.front())}};
  return {{"switch", marked(node_json(fabric, part.nodes.front()), fabric, part.nodes.front())}};
}

Json merge_shards(const std::vector<std::string>& paths) {
  Json merged;
  std::map<std::size_t, std::string> seen;
  std::size_t shards = 0;
  for (const std::string& path : paths) {
    try {
      add_shard(read_shard(path), path, merged, seen);
      shards = merged.at("sweep").at("shards").get<std::size_t>();
    } catch (const Json::exception&) {
      throw InputError({path}, "this is not the report of a shard", kShardCure);
    }
  }
  for (std::size_t number = 1; number <= shards; ++number) {
    if (!seen.contains(number)) throw InputError(fmt::format("shard {} of {} is missing", number, shards), kShardCure);
  }
  if (merged["sweep"]["failures"] != merged["failures"].size())
    throw InputError("the shards do not hold every failure of the sweep", kShardCure);
  merged["sweep"].erase("shards");
  mark_shared_names(merged["failures"]);
  return merged;
}

void conclude_sweep(Json& report, std::optional<std::size_t> top) {
  Json::array_t failures = std::move(report.at("failures").get_ref<Json::array_t&>());
  std::ranges::sort(failures, {}, [](const Json& failure) { return failure.at("index").get<std::size_t>(); });
  std::vector<const Json*> all;
  std::map<std::size_t, std::vector<const Json*>> by_count;
  for (const Json& failure : failures) {
    all.push_back(&failure);
    if (failure.contains("count")) by_count[failure.at("count").get<std::size_t>()].push_back(&failure);
  }
  report["totals"] = statistics_of(all);
  if (report.at("sweep").at("mode") == "random") {
    report["points"] = Json::array();
    for (const auto& [count, trials] : by_count) {
      Json point = {{"count", count}};
      point.update(statistics_of(trials));
      report["points"].push_back(point);
    }
  } else {
    std::ranges::sort(failures, {}, rank_of);
    failures.resize(std::min(failures.size(), top.value_or(SIZE_MAX)));
  }
  report["failures"] = std::move(failures);
}

}  // namespace ibweave::cli
