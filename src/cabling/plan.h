// A cabling plan: which port of which device was to be joined to which, in the words of whoever wrote it.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "formats/text/text_sink.h"
#include "support/error.h"

namespace ibweave::cabling {

/// The rows of all plans together, in which a cable may stand twice.
inline constexpr std::size_t kMaxPlanRows = 2'000'000;

struct PlannedEnd {
  std::string device;
  std::string port;
};

struct PlannedCable {
  std::array<PlannedEnd, 2> ends;
  Location origin;
  /// It comes from a file that describes chips, so its ports are numbers and never labels.
  bool is_by_number = false;
};

struct Plan {
  Plan() = default;
  Plan(const Plan&) = delete;  // the origins refer to `files`
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  std::vector<PlannedCable> cables;
  std::deque<std::string> files;
};

/// Adds a sheet in CSV or xlsx, or a fabric in any format, such as a .topo design. They are told apart by content.
/// `columns` is empty, or holds the headings, letters or numbers of a device, its port, the far device and its port.
/// Throws InputError.
void read_plan(std::string bytes, const std::string& name, const std::vector<std::string>& columns, Plan& plan,
               Warnings& warnings);

/// All of a file, or of standard input for "-", as it is.
std::string read_plan_bytes(const std::string& path);

/// A CSV sheet that read_plan() takes, with each cable once. Links within a box are left out.
void write_cables(const Fabric& captured, const formats::TextSink& out);

}  // namespace ibweave::cabling
