#pragma once

#include <cstdint>

#include "tables/forwarding_tables.h"

namespace ibweave {

/// The entries for hosts' LIDs that `before` has, and in which `after` differs.
std::uint64_t count_changed_entries(const Fabric& fabric, const ForwardingTables& before,
                                    const ForwardingTables& after);

}  // namespace ibweave
