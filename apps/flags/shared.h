// The options that several commands share.
#pragma once

#include "api/counters.h"
#include "api/plans.h"
#include "flags/flags.h"

namespace ibweave::flags {

/// What a fabric's format may lack. A command that routes takes the LMC in OpenSM's ways.
void declare_supplements(Flags& flags, api::FabricSource& source, bool with_lmc = true);
/// --path-sl, --sl2vl and --multicast, and --far for a command that follows adaptive groups.
void declare_companions(Flags& flags, formats::RoutingPaths& paths, bool with_groups = true);
/// --assume for a command that only follows routes, so that `static` leaves the groups unread.
void declare_assume_static(Flags& flags, formats::RoutingPaths& tables);
void declare_assume(Flags& flags, verify::Assumed& assumed);
void declare_threads(Flags& flags, std::optional<std::size_t>& threads);

void declare_plans(Flags& flags, api::PlanSources& plans);
void declare_counters(Flags& flags, api::CounterSources& counters);

/// "{auto,minhop,...}" after any other `names`, in which form the completion finds them in the help.
std::string engine_names(std::vector<std::string> names = {});

/// What steers auto. The classic engines read some of it too.
void declare_steering(Flags& flags, api::RoutingOptions& options);
/// What auto tunes for. `score` has options of these names for itself.
void declare_workload(Flags& flags, api::RoutingOptions& options);
/// The flags that OpenSM has too, but for -R and -l.
void declare_opensm_options(Flags& flags, api::RoutingOptions& options);
/// Those, after -R, -l and --explain.
void declare_engines(Flags& flags, api::RoutingOptions& options);

}  // namespace ibweave::flags
