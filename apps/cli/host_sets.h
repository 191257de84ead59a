// Sets of nodes on the command line: a Slurm host list, or @FILE with one such list a line.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/name_index.h"

namespace ibweave::cli {

using ListVisitor = std::function<void(std::string_view list, const Location& where)>;

/// Visits each line of a file that is neither blank nor a `#` comment.
void for_each_line(const std::string& path, const ListVisitor& visit);

/// Visits a set's one list, or those of its file.
void for_each_list(const std::string& set, const ListVisitor& visit);

/// The endpoints of a set, in its order and each once.
std::vector<EndpointId> endpoints_of(const NameIndex& names, const std::string& set);

/// The same for a set that must hold nothing but hosts. An option that was not given yields none.
std::vector<EndpointId> hosts_of(const Fabric& fabric, const std::string& set);

/// The nodes and NODE:PORT cables of some sets.
Equipment equipment_of(const NameIndex& names, const std::vector<std::string>& sets);

}  // namespace ibweave::cli
