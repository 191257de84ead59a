#pragma once

#include "tables/routing.h"

namespace ibweave::test {

/// `routing` with one multicast group of all hosts, on its escape tree.
Routing with_broadcast(const Fabric& fabric, Routing routing);

}  // namespace ibweave::test
