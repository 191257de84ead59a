// The checks that lint() runs. Each writes what it finds into the book.
#pragma once

#include <span>
#include <vector>

#include "lint/case_book.h"
#include "topology/miswiring.h"

namespace ibweave::lint {

/// Pairs surplus with missing cables where a swap or a moved end explains both, and reports those and loopback cables.
/// Returns the switch ports whose hosts were part of a swap.
std::vector<PortId> explain_miswiring(const SwitchGraph& graph, const topology::Miswiring& wiring,
                                      const IdVector<SwitchId, std::size_t>& level_of, topology::PortHabits& habits,
                                      CaseBook& book);

void check_hosts_on_spines(const SwitchGraph& graph, const topology::Tiers& tiers, std::span<const PortId> explained,
                           CaseBook& book);
/// Judges the tree as it would be with `wiring` mended.
void check_oversubscription(const SwitchGraph& graph, const topology::Tiers& tiers, const topology::Miswiring& wiring,
                            CaseBook& book);

void check_single_points(const SwitchGraph& graph, CaseBook& book);
void check_islands(const std::vector<std::vector<SwitchId>>& islands, CaseBook& book);
void check_planes(const std::vector<std::vector<SwitchId>>& islands, CaseBook& book);

/// `level_of` is 0 outside trees.
void check_link_rates(const IdVector<SwitchId, std::size_t>& level_of, CaseBook& book);

/// Hosts with several ports: rails, and ports on one switch.
void check_servers(CaseBook& book);
void check_lids(CaseBook& book);
void check_link_states(CaseBook& book);
void check_names(CaseBook& book);

/// Comes last, since it withdraws the guesses that it can replace with facts.
void list_changes(const Fabric& old, CaseBook& book);

}  // namespace ibweave::lint
