// The arguments that several commands share. What is returned is filled in when the command runs.
#pragma once

#include "api/counters.h"
#include "api/plans.h"
#include "cli/command.h"
#include "cli/console.h"

namespace ibweave::cli {

/// FABRIC, with the options that supply what its format lacks. A command that routes takes the LMC in OpenSM's ways.
const api::FabricSource& declare_fabric(Command& command, bool with_lmc = true);
/// For the commands that know no planes.
Fabric load_one_plane(const api::FabricSource& source);

/// TABLES, with --path-sl, --sl2vl and --multicast, and --far for a command that follows adaptive groups.
formats::RoutingPaths& declare_tables(Command& command, bool with_groups = true);
/// --assume for a command that only follows routes, so that `static` leaves the groups unread.
void declare_assume_static(Command& command, formats::RoutingPaths& tables);
void declare_assume(Command& command, verify::Assumed& assumed);

void declare_plans(Command& command, api::PlanSources& plans);
void declare_counters(Command& command, api::CounterSources& counters);
/// `paths` are the command's other inputs, since only one of all can be standard input.
void check_evidence(std::vector<std::string> paths, const api::PlanSources& plans, const api::CounterSources& counters);

/// "{auto,minhop,...}" after any other `names`, in which form the completion finds them in the help.
std::string engine_names(std::vector<std::string> names = {});

/// What steers auto. The classic engines read some of it too.
void declare_steering(Command& command, api::RoutingOptions& options);
/// What auto tunes for. `score` has options of these names for itself.
void declare_workload(Command& command, api::RoutingOptions& options);
/// The flags that OpenSM has too, but for -R and -l.
void declare_opensm_options(Command& command, api::RoutingOptions& options);
/// Those, after -R, -l and --explain.
void declare_engines(Command& command, api::RoutingOptions& options);

}  // namespace ibweave::cli
