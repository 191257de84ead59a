// What `route` says about getting its tables into the switches.
#pragma once

#include <string>

#include "cli/route_summary.h"

namespace ibweave::cli {

/// Empty if OpenSM's file engine cannot deploy the result safely.
std::string opensm_command(const RouteSummary& summary, const pipeline::VerifiedRouting& verified);

void warn_of_deployment(const RouteSummary& summary, const pipeline::VerifiedRouting& verified);
void print_deployment(const RouteSummary& summary, const pipeline::VerifiedRouting& verified);

}  // namespace ibweave::cli
