// The checks that lint() runs.
#pragma once

#include <span>
#include <vector>

#include "fabric/describe.h"
#include "lint/findings.h"
#include "topology/miswiring.h"

namespace ibweave::lint {

inline constexpr const char* kReseat = "reseat or replace the cable, then reset the port";

/// Pairs surplus with missing cables where a swap or a moved end explains both, and reports those and loopback cables.
/// Returns the switch ports whose hosts were part of a swap.
std::vector<PortId> explain_miswiring(const SwitchGraph& graph, const topology::Miswiring& wiring,
                                      const IdVector<SwitchId, std::size_t>& level_of,
                                      topology::PortConventions& conventions, Findings& findings);

void check_hosts_on_spines(const SwitchGraph& graph, const topology::Tiers& tiers, std::span<const PortId> explained,
                           Findings& findings);
/// Judges the tree as it would be with `wiring` mended.
void check_oversubscription(const SwitchGraph& graph, const topology::Tiers& tiers, const topology::Miswiring& wiring,
                            Findings& findings);

void check_single_points(const SwitchGraph& graph, Findings& findings);
void check_islands(const Fabric& fabric, Findings& findings);
void check_planes(const Fabric& fabric, Findings& findings);

/// `level_of` is 0 outside trees.
void check_link_rates(const Fabric& fabric, const IdVector<SwitchId, std::size_t>& level_of, Findings& findings);

/// Hosts with several ports: rails, and ports on one switch.
void check_servers(const Fabric& fabric, Findings& findings);
void check_lids(const Fabric& fabric, Findings& findings);
void check_link_states(const Fabric& fabric, Findings& findings);
void check_names(const Fabric& fabric, Findings& findings);

/// Comes last, since it withdraws the guesses that it can replace with facts.
void list_changes(const Fabric& old, const Fabric& now, Findings& findings);

}  // namespace ibweave::lint
