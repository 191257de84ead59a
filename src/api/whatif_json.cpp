// whatif's results as JSON, and back: a shard is stored as its JSON.
#include <algorithm>

#include "api/whatif.h"
#include "api/words.h"
#include "formats/text/line_scanner.h"

namespace ibweave::api {
namespace {

using analysis::kShardCure;

/// Port 0 stands for its switch.
Json part_json(const analysis::PartName& part) {
  Json object = part.port == 0 ? node_json(part.guid, part.description)
                               : port_json(part.guid, part.port, part.description, part.label);
  if (part.has_namesake) object["shared_name"] = true;
  return object;
}

Json uneven_json(const analysis::Unevenness& uneven) {
  const auto one_json = [](const analysis::Unevenness::Link& link) -> Json {
    return {
        {"ends", json_list(link.ends, part_json)}, {"weighted_routes", link.routes}, {"even_routes", link.even_routes}};
  };
  return {{"links_above", uneven.links_above}, {"links", json_list(uneven.worst, one_json)}};
}

Json impact_json(const analysis::Impact& impact) {
  Json object = {{"hosts_lost", impact.hosts_lost},
                 {"verdict", verdict_word(impact)},
                 {"ebb", impact.ebb},
                 {"max_routes", amount_json(impact.max_routes)},
                 {"changed", impact.changed}};
  if (impact.is_ideal) object["uneven"] = impact.uneven ? uneven_json(*impact.uneven) : Json();
  return object;
}

Json failure_json(const analysis::TriedFailure& failure) {
  Json row = {{"index", failure.index}};
  if (failure.names.empty()) row["count"] = failure.count;
  if (failure.names.size() == 1) row["switch"] = part_json(failure.names[0]);
  if (failure.names.size() == 2) row["ends"] = json_list(failure.names, part_json);
  return joined(std::move(row), impact_json(failure.impact));
}

Json statistics_json(const analysis::FailureStatistics& statistics, bool is_ideal) {
  const auto spread = [](const std::optional<analysis::Spread>& one) {
    return one ? Json{{"min", one->min}, {"mean", one->mean}, {"max", one->max}} : Json();
  };
  return {{"failures", statistics.failures},         {"not_safe", is_ideal ? Json() : Json(statistics.not_safe)},
          {"losing_hosts", statistics.losing_hosts}, {"hosts_lost", spread(statistics.hosts_lost)},
          {"ebb", spread(statistics.ebb)},           {"max_routes", spread(statistics.max_routes)},
          {"changed", spread(statistics.changed)}};
}

Json series_json(const analysis::FailureSeries& series, std::size_t top, bool is_ideal) {
  const bool is_ranked = !series.is_random && !series.shard;
  Json object = {
      {"sweep", {{"mode", series.is_random ? "random" : "each"}, {"failures", series.size}, {"id", series.id}}},
      {"failures", json_list(is_ranked ? analysis::worst_first(series.failures, top) : series.failures, failure_json)}};
  if (series.shard) {
    object["sweep"].update({{"shard", series.shard->index + 1}, {"shards", series.shard->count}});
    if (!series.options.empty()) object["sweep"]["options"] = series.options;
    return object;
  }
  object["totals"] = statistics_json(analysis::statistics_of(series.failures), is_ideal);
  if (is_ranked) return object;
  object["points"] = json_list(analysis::statistics_by_count(series.failures), [&](const auto& point) {
    return joined({{"count", point.first}}, statistics_json(point.second, is_ideal));
  });
  return object;
}

Json removal_json(const Removal& removal) {
  Json after = joined(impact_json(removal.impact), {{"notes", removal.notes}});
  if (removal.transition && removal.remains) {
    after["transition"] = transition_json(*removal.remains, *removal.transition);
    after["transition"]["text"] = describe(*removal.remains, *removal.transition);
  }
  return {{"after", after}, {"lost_hosts", json_list(removal.lost_names, part_json)}};
}

Json read_shard(const std::string& path) {
  formats::LineScanner scanner(path);
  std::string text;
  while (scanner.next()) text.append(scanner.line()) += '\n';
  constexpr int kDeepest = 12;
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

// These throw what the JSON library throws for a report of another form.

analysis::PartName part_from(const Json& object) {
  return {object.at("guid"), object.at("name"), object.contains("shared_name"), object.value("port", std::size_t{0}),
          object.value("label", "")};
}

analysis::Unevenness uneven_from(const Json& object) {
  analysis::Unevenness uneven{object.at("links_above")};
  for (const Json& link : object.at("links"))
    uneven.worst.push_back({{part_from(link.at("ends").at(0)), part_from(link.at("ends").at(1))},
                            link.at("weighted_routes"),
                            link.at("even_routes")});
  return uneven;
}

/// A word that is no verdict is taken as a refusal, so it never counts as safe.
analysis::Impact impact_from(const Json& object) {
  analysis::Impact impact{object.at("hosts_lost"), std::nullopt, object.at("ebb"), object.at("max_routes"),
                          object.at("changed")};
  for (const auto verdict : {verify::Verdict::kSafe, verify::Verdict::kUnsafe, verify::Verdict::kUnproven}) {
    if (object.at("verdict").get<std::string>() == to_string(verdict)) impact.verdict = verdict;
  }
  impact.is_ideal = object.at("verdict") == "ideal";
  if (impact.is_ideal) impact.verdict = verify::Verdict::kSafe;
  if (impact.is_ideal && !object.at("uneven").is_null()) impact.uneven = uneven_from(object.at("uneven"));
  return impact;
}

analysis::FailureSeries series_from(const Json& report) {
  const Json& head = report.at("sweep");
  analysis::FailureSeries series{head.at("mode") == "random", head.at("failures"), head.at("id"),
                                 analysis::Shard{head.at("shard").get<std::size_t>() - 1, head.at("shards")}};
  series.options = head.value("options", "");
  for (const Json& row : report.at("failures")) {
    analysis::TriedFailure failure{row.at("index"), impact_from(row)};
    if (series.is_random) {
      failure.count = row.at("count");
    } else if (row.contains("switch")) {
      failure.names = {part_from(row.at("switch"))};
    } else {
      failure.names = {part_from(row.at("ends").at(0)), part_from(row.at("ends").at(1))};
    }
    series.failures.push_back(std::move(failure));
  }
  return series;
}

WhatifResult start_from(const Json& report) {
  const Json& before = report.at("before");
  WhatifResult result{report.at("engine"), report.at("notes"), impact_from(before)};
  if (!before.contains("open_questions")) return result;
  verify::Premises premises{.assumptions = before.at("assumptions")};
  for (const Json& text : before.at("open_questions")) premises.open_questions.push_back({text.get<std::string>()});
  result.premises = std::move(premises);
  return result;
}

}  // namespace

std::string_view verdict_word(const analysis::Impact& impact) {
  if (impact.is_ideal) return "ideal";
  return impact.verdict ? to_string(*impact.verdict) : "refused";
}

Json to_json(const WhatifResult& result) {
  Json report = {{"engine", result.engine}, {"notes", result.notes}, {"before", impact_json(result.before)}};
  if (result.premises) report["before"].update(premises_json(*result.premises));
  if (result.removal) report.update(removal_json(*result.removal));
  if (result.series) report.update(series_json(*result.series, result.top.value_or(SIZE_MAX), result.before.is_ideal));
  return report;
}

WhatifResult merge_whatif(const std::vector<std::string>& paths, std::optional<std::size_t> top) {
  if (paths.empty()) throw InputError("there is no shard", kShardCure);
  WhatifResult result;
  std::vector<analysis::FailureSeries> shards;
  for (const std::string& path : paths) {
    try {
      const Json report = read_shard(path);
      if (shards.empty()) result = start_from(report);
      shards.push_back(series_from(report));
    } catch (const Json::exception&) {
      throw InputError({path}, "this is not the report of a shard", kShardCure);
    }
  }
  result.series = analysis::merge_shards(shards, paths);
  result.top = top;
  return result;
}

}  // namespace ibweave::api
