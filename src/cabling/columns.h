// Finds the four columns of a sheet that say where its cables go.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/error.h"

namespace ibweave::cabling {

/// The places of a device, its port, the far device and its port.
using PlanColumns = std::array<std::size_t, 4>;

/// Nothing unless the row has headings for two devices and two ports. Throws InputError if it has more, or leaves open
/// which port is whose.
std::optional<PlanColumns> find_columns(std::span<const std::string> row, const Location& where);

/// For four columns that a user has chosen by heading: nothing unless the row has them all. A heading that is chosen
/// twice stands for the next column with it.
std::optional<PlanColumns> find_chosen_columns(std::span<const std::string> row, std::span<const std::string> headings);

/// Nothing unless all four are letters or numbers of columns.
std::optional<PlanColumns> columns_by_place(std::span<const std::string> places);

}  // namespace ibweave::cabling
