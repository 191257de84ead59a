// How much input is taken. Each limit lies well above real use, and is there so that a damaged or hostile file is
// refused quickly and in bounded memory. ids.h has the limits of InfiniBand itself. docs/formats.md lists them all.
#pragma once

#include <cstddef>
#include <string_view>

#include "support/error.h"

namespace ibweave {
inline namespace fabric {

inline constexpr std::size_t kMaxLineBytes = std::size_t{4} << 20;
/// Blank lines and comments in a row, and other lines without data in a file.
inline constexpr std::size_t kMaxIdleLines = 1'000'000;

/// Gzip data may unpack to this size, or to kMaxGzipRatio times its own.
inline constexpr std::size_t kFreeGzipBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxGzipRatio = 200;

inline constexpr std::size_t kMaxNodes = 100'000;
inline constexpr std::size_t kMaxFabricPorts = 2'000'000;
inline constexpr std::size_t kMaxDescriptionBytes = 1024;

/// These throw InputError past the three limits above.
void check_node_total(std::size_t nodes, const Location& where);
void check_port_total(std::size_t ports, const Location& where);
void check_description(std::string_view description, const Location& where);

/// One line of path SLs or SL2VL rows can call for a whole table. The tables of a file may take this much memory, and
/// kLaneBytesPerEntry more for each of its entries.
inline constexpr std::size_t kFreeLaneBytes = std::size_t{128} << 20;
inline constexpr std::size_t kLaneBytesPerEntry = 64;
void check_lane_memory(std::size_t bytes, std::size_t entries, const Location& where);

inline constexpr std::size_t kMaxGraphmlBytes = std::size_t{256} << 20;
/// The tags and attributes of one XML document, each of which takes some memory however short it is.
inline constexpr std::size_t kMaxXmlMarks = 20'000'000;
constexpr bool is_xml_mark(char c) { return c == '<' || c == '='; }

/// Lines between a switch's heading and its groups, in a .far file.
inline constexpr std::size_t kMaxFarSettings = 1000;

inline constexpr std::size_t kMaxHostListNames = 200'000;
inline constexpr std::size_t kMaxHostListBytes = std::size_t{32} << 20;
/// In all the host lists of one file.
inline constexpr std::size_t kMaxNamesInFile = 5'000'000;
/// Names that the globs of one list or file are compared with.
inline constexpr std::size_t kMaxGlobTrials = 50'000'000;

}  // namespace fabric
}  // namespace ibweave
