// What `route` tells the user.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "pipeline/publish.h"
#include "pipeline/route.h"

namespace ibweave::cli {

struct RouteSummary {
  const Fabric& fabric;
  const pipeline::RouteResult& result;
  std::span<const engines::MulticastGroup> groups;
  std::vector<std::string> explanation;  ///< the lines of --explain
  std::string folder;                    ///< empty without -o
  pipeline::Publication publication;
  double read_seconds = 0;
  double write_seconds = 0;
};

/// Warnings go to standard error in either form.
void print_route_summary(const RouteSummary& summary, const pipeline::VerifiedRouting& verified, bool as_json);

/// For a result without tables.
void print_route_refusal(const RouteSummary& summary, bool as_json);

}  // namespace ibweave::cli
