// The checks that lint() runs.
#pragma once

#include <span>
#include <vector>

#include "fabric/describe.h"
#include "lint/findings.h"
#include "topology/missing_switches.h"

namespace ibweave::lint {

inline constexpr const char* kReseat = "reseat or replace the cable, then reset the port";

/// Pairs surplus with missing cables where a swap or a moved end explains both, and reports those and loopback cables.
/// Returns the switch ports whose hosts were part of a swap.
std::vector<PortId> explain_miswiring(const SwitchGraph& graph, const topology::Miswiring& wiring,
                                      const IdVector<SwitchId, std::size_t>& level_of,
                                      topology::PortConventions& conventions, Findings& findings);

void report_missing_switches(const SwitchGraph& graph, const topology::Tiers& tiers,
                             std::span<const topology::MissingSwitch> missing, Findings& findings);

/// Switches that an earlier capture or a plan shows to be missing, through one fault.
struct MissingSwitches {
  std::vector<std::string> names;  ///< as they are printed
  std::vector<PortId> ports;       ///< of the switches that they were cabled to
  std::vector<std::string> hosts;
};
LintCase describe_missing(const Fabric& fabric, MissingSwitches missing);

void check_hosts_on_spines(const SwitchGraph& graph, const topology::Tiers& tiers, std::span<const PortId> explained,
                           Findings& findings);
/// Judges the tree as it would be with `wiring` mended and the `missing` switches back.
void check_oversubscription(const SwitchGraph& graph, const topology::Tiers& tiers, const topology::Miswiring& wiring,
                            std::span<const topology::MissingSwitch> missing, Findings& findings);

void check_single_points(const SwitchGraph& graph, Findings& findings);
void check_depth(const SwitchGraph& graph, Findings& findings);
void check_islands(const Fabric& fabric, Findings& findings);
void check_planes(const Fabric& fabric, Findings& findings);

/// `level_of` is 0 outside trees.
void check_link_rates(const Fabric& fabric, const IdVector<SwitchId, std::size_t>& level_of, Findings& findings);

/// Hosts with several ports: rails, and ports on one switch.
void check_servers(const Fabric& fabric, Findings& findings);
void check_lids(const Fabric& fabric, Findings& findings);
void check_link_states(const Fabric& fabric, Findings& findings);
void check_names(const Fabric& fabric, Findings& findings);
void check_counters(const Fabric& fabric, const CounterHistory& counters, Findings& findings);

/// These come last, since they withdraw the guesses that they can replace with facts.
void check_plan(const Fabric& fabric, const cabling::Comparison& plan, Findings& findings);
void list_changes(const Fabric& old, const Fabric& now, Findings& findings);
/// Passes over those that another finding names.
void check_absent_hosts(std::span<const std::string> names, Findings& findings);

}  // namespace ibweave::lint
