// Hands a snapshot to OpenSM, in the pieces that its callbacks ask for.
#pragma once

#include "live/lanes_in_force.h"
#include "live/snapshot.h"
#include "opensm_api.h"

namespace ibweave::opensm {

/// The hops from each port to each switch, as OpenSM's dumps and its other engines expect them.
void install_hop_tables(const live::Snapshot& snapshot, osm_subn_t& subnet);
void install_forwarding_tables(const Fabric& fabric, const ForwardingTables& tables, osm_subn_t& subnet);

// These two leave what the QoS options say alone, unless the routing needs lanes.
void install_sl2vl(const live::LanesInForce& lanes, const osm_physp_t* port, PortNumber in, PortNumber out,
                   ib_slvl_table_t& table);
void install_arbitration(const live::LanesInForce& lanes, const osm_physp_t* port, ib_vl_arb_table_t& block,
                         unsigned length, unsigned block_number);

/// Throws, with nothing set, if the group cannot be routed safely.
void install_multicast_tree(const live::Snapshot& snapshot, osm_subn_t& subnet, osm_mgrp_box_t& group);

}  // namespace ibweave::opensm
