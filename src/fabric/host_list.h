// Slurm's notation for sets of hosts.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace ibweave {
inline namespace fabric {

/// The names in "node[001-016,20],rack[1-2]n[1-4],store1", in order. Throws InputError, quoting `where`.
std::vector<std::string> expand_host_list(std::string_view list, const Location& where = {});

struct NumberedName {
  std::string_view prefix;
  std::size_t digits = 0;  ///< 0 if the name does not end in a number that a host list can hold
  std::size_t number = 0;
};
NumberedName split_number(std::string_view name);

/// How many names that makes, without making them. 1 for text that is no host list, as a description may be.
std::size_t host_list_size(std::string_view list);

}  // namespace fabric
}  // namespace ibweave
