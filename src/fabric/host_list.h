// Slurm's notation for sets of hosts.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace ibweave {

inline constexpr std::size_t kMaxHostListNames = 200'000;
inline constexpr std::size_t kMaxHostListBytes = std::size_t{32} << 20;

/// The names in "node[001-016,20],rack[1-2]n[1-4],store1", in order. Throws InputError, quoting `where`.
std::vector<std::string> expand_host_list(std::string_view list, const Location& where = {});

}  // namespace ibweave
