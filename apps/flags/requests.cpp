#include "flags/requests.h"

namespace ibweave::flags {

void declare_request(Flags& flags, api::CheckRequest& request) {
  flags.flag("--all", request.all, "Judge the traffic to and from switches too, instead of warning about it");
  flags.option("--expect", request.expected, "HOSTS",
               "Fail if one of these is missing: a host list, @FILE, or a number of host ports");
  declare_assume(flags, request.assumed);
}

void declare_request(Flags& flags, api::DiagnoseRequest& request) {
  flags.option("--hosts", request.hosts, "SET", "The job's hosts: a host list or @FILE");
  flags.require("--hosts");
  declare_counters(flags, request.counters);
}

void declare_request(Flags& flags, api::ExportRequest& request) {
  using enum api::TextFormat;
  if (request.format == kSlurm) {
    flags.flag("--block", request.block, "For topology/block instead of topology/tree");
    flags.flag("--yaml", request.yaml, "topology.yaml, for Slurm 25.05 and later");
    flags.option("--hosts", request.hosts, "SET", "Only these, such as slurm.conf's nodes: a host list or @FILE");
  } else if (request.format == kRanks || request.format == kPaths) {
    flags.option("--hosts", request.hosts, "SET", "Only these: a host list or @FILE");
  } else if (request.format == kDot || request.format == kGraphml) {
    flags.flag("--switches", request.switches_only, "Leave out all but switches");
  }
}

void declare_request(Flags& flags, api::FlowsRequest& request) {
  flags.option("--from", request.from, "SET", "The senders: a Slurm host list or @FILE");
  flags.option("--to", request.to, "SET", "The receivers");
  flags.require("--from");
  flags.require("--to");
  flags.flag("--pairwise", request.pairwise, "The first sends to the first, and so on, instead of all to all");
  flags.number("--top", request.top, {}, "How many shared links to name (default: 10, or all with --json)");
}

void declare_request(Flags& flags, api::LintRequest& request) {
  declare_plans(flags, request.plans);
  declare_counters(flags, request.counters);
  flags.group("For cron and CI");
  flags.option("--hosts", request.hosts, "SET", "Only what matters to these, and those of them that are missing");
  const auto take_severity = [&](const std::string& word) {
    request.fail_on = *std::ranges::find(lint::kSeverities, word, [](lint::Severity one) { return to_string(one); });
  };
  flags.choice("--fail-on", take_severity, {"error", "warning", "note"},
               "Exit with 1 for this or worse; error by default");
  flags.option("--accept", request.accept, "FILE", "Leave out the findings in this file");
  flags.option("--write-accept", request.write_accept, "FILE", "Write today's findings as such a file");
}

void declare_request(Flags& flags, api::LocateRequest& request) {
  flags.positional("PLAN", request.plan_file, "The plan.txt that was run");
  flags.positional("RESULTS", request.results_file, "The plan's rows with a fourth column, Gb/s");
  flags.number("--efficiency", request.efficiency, {1, 100},
               "The percentage of line rate that a healthy flow gets (default: taken from the results)");
  flags.option("-o,--output", request.folder, "DIR", "If suspects cannot be told apart, write here a plan that can");
  flags.flag("--base-lids", request.base_lids, "Have that plan send only to each port's first LID");
  flags.number("--sl", request.sl, {.most = kSlCount - 1}, "The SL that the test was planned with, and that plan gets");
}

void declare_request(Flags& flags, api::PlanRequest& request) {
  flags.option("-o,--output", request.folder, "DIR", "Write plan.txt, plan.csv and run.sh here");
  flags.require("--output");
  flags.flag("--locate", request.locate, "Add the stages that let `linktest locate` name one cable");
  flags.flag("--base-lids", request.base_lids, "Send only to each port's first LID, if perftest fails at others");
  flags.option("--hosts", request.hosts, "SET", "Use only these hosts: a Slurm host list or @FILE");
  flags.option("--exclude", request.excluded, "SET", "Do not use these hosts");
  flags.option("--links", request.links, "SET", "Test only these cables (NODE:PORT), or those of these nodes");
  flags.number("--sl", request.sl, {.most = kSlCount - 1}, "Send on this SL, such as one that adaptive routing spares");
}

void declare_request(Flags& flags, api::ReportRequest& request) {
  declare_assume(flags, request.assumed);
  flags.group("Evidence");
  declare_plans(flags, request.plans);
  declare_counters(flags, request.counters);
}

void declare_request(Flags& flags, api::RouteRequest& request) {
  flags.option("-o,--output", request.folder, "DIR", "Write the tables here; without it, only report");
  declare_steering(flags, request.routing);
  declare_workload(flags, request.routing);
  flags.number("--max-changes", request.routing.max_changes, {},
               "With --from: change only what must, then what helps most, up to so many entries");
  flags.flag("--refresh", request.routing.refresh, "With --from: go all the way to fresh tables");
  flags.option("--mcast", request.groups, "GROUPS",
               "Build multicast trees too: a file with a name and a host list a line, or all");
  flags.flag("--no-guids", request.no_guids, "Leave the comment off each entry, for a much smaller file");
  flags.flag("--allow-unsafe", request.allow_unsafe, "Write the tables even if they are unsafe");
  flags.flag("--top-lid-on-switch", request.top_lid_on_switch,
             "Write a guid2lid that gives a switch the top LID, so that `opensm -R file` can start with hosts off");
  declare_assume(flags, request.assumed);
  declare_engines(flags, request.routing);
}

void declare_request(Flags& flags, api::ScoreRequest& request) {
  flags.option("--order", request.order, "SET",
               "Hosts in rank order, as a host list or @FILE, for the patterns (default: by name)");
  flags.flag("--own-order", request.own_order, "Give each routing the order of ranks that came with it");
  flags.option("--hosts", request.hosts, "SET", "Count only the traffic among these hosts");
  flags.option("--traffic", request.traffic.path, "FILE", "Also score this traffic: rows of FROM TO WEIGHT");
  flags.flag("--adaptive", request.adaptive, "Add an ideal model of adaptive routing, which needs no TABLES");
  flags.number("--top", request.top, {}, "How many of the busiest links to name");
  declare_assume(flags, request.assumed);
  flags.group("Comparing engines");
  const auto take_engines = [&request, context = flags.context()](const std::string& list) {
    request.routing.engines = api::parse_engine_set(list, context);
  };
  flags.option("--engines", take_engines, engine_names({"all"}), "Route with each of a list of engines, and score it");
  declare_steering(flags, request.routing);
  declare_opensm_options(flags, request.routing);
}

void declare_request(Flags& flags, api::TraceRequest& request) {
  flags.positional("A", request.from, "A node: its description, host name, GUID or LID");
  flags.positional("B", request.to, "Another node");
  flags.number("--sl", request.sl, {.most = kSlCount - 1}, "Send on this SL instead of the path's");
}

void declare_request(Flags& flags, api::UpdateRequest& request) {
  flags.option("-o,--output", request.folder, "DIR", "Write stage-1, stage-2, ... here; without it, only report");
  flags.flag("--allow-drops", request.allow_drops, "Write the stages even if working routes are interrupted");
  flags.flag("--no-guids", request.no_guids, "Leave the comment off each entry, for much smaller files");
  declare_assume(flags, request.assumed);
}

void declare_request(Flags& flags, api::WhatifRequest& request) {
  const auto take_each = [&](const std::string& word) {
    request.each = word == "switch" ? analysis::PartKind::kSwitch : analysis::PartKind::kCable;
  };
  const auto take_up_to = [&](const std::string& text) { request.up_to = api::parse_count_or_share("--up-to", text); };
  const auto take_shard = [&](const std::string& text) { request.shard = api::parse_shard(text); };
  flags.list("--remove", request.remove, "NODE|CABLE", "These nodes and cables (NODE:PORT) fail together");
  flags.choice("--each", take_each, {"cable", "switch"}, "Try every cable between switches, or every switch");
  flags.flag("--adaptive", request.adaptive, "Judge by an ideal model of adaptive routing, without tables");
  flags.number("--top", request.top, {.least = 1}, "List the N worst (default: 10, and all in JSON)");
  flags.flag("--random", request.random, "Plot quality as more cables fail; switches with --each switch");
  flags.option("--up-to", take_up_to, "N|P%", "The most that fail together (default 10%)");
  flags.number("--trials", request.trials, {1, 1000}, "Random orders of failure (default 5)");
  flags.number("--seed", request.seed, {}, "Their seed (default 1)");
  flags.option("--shard", take_shard, "I/N", "Do the Ith of N parts of the series; keep its --json output");
  declare_assume(flags, request.assumed);
  flags.group("Routing");
  declare_steering(flags, request.routing);
  declare_workload(flags, request.routing);
  flags.number("--max-changes", request.routing.max_changes, {}, "Repair as `route --max-changes` does");
  declare_engines(flags, request.routing);
}

}  // namespace ibweave::flags
