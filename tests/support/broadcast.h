#pragma once

#include "tables/routing.h"

namespace ibweave::test {

/// `routing` with one multicast group of all hosts, on its reserved tree.
Routing with_reserved_broadcast(const Fabric& fabric, Routing routing);

}  // namespace ibweave::test
