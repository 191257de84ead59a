// Which switch chips are in one box.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/switch_graph.h"

namespace ibweave {
inline namespace fabric {

/// The parts of a description such as "MF0;core1:CS7500/L11/U2" or "core1/L11/U2". All are empty for other ones.
struct ChipName {
  std::string_view chassis;   ///< "core1"
  std::string_view model;     ///< "CS7500"
  std::string_view position;  ///< "L11/U2", or "U2" in a box without slots

  /// "L11", or empty.
  [[nodiscard]] std::string_view slot() const;
};

ChipName chip_name(const Node& node);

/// "leaf3" of "MF0;leaf3:MQM8700/U1". Of a description of another form, all of it and nothing, respectively.
std::string_view switch_name(const Node& node);
std::string_view managed_switch_name(const Node& node);

/// Whether there is one chip for each plane.
bool are_planes_of_one_switch(const Fabric& fabric, std::span<const SwitchId> chips);

/// Two or more chips with one system GUID or one chassis name.
struct Chassis {
  /// Unique in the fabric: "core1@0x…" if something else is called core1 too, and "chassis@0x…" if the chips give no
  /// name. Raw text from the fabric.
  std::string name;
  Guid guid{};                     ///< the system GUID; 0 if the chips have none in common
  std::vector<SwitchId> switches;  ///< in rising order
};

/// In order of name. A GUID or a name is not believed where the chips that share it cannot be one box. O(ports).
std::vector<Chassis> find_chassis(const Fabric& fabric);

/// Which switches of a graph are chips of one director. It only decides what the wiring leaves open, since many files
/// do not say.
class ChassisMap {
 public:
  explicit ChassisMap(const SwitchGraph& graph);

  [[nodiscard]] bool joins(Vertex a, Vertex b) const {
    return first_chip_[a].valid() && first_chip_[a] == first_chip_[b];
  }

 private:
  IdVector<Vertex, SwitchId> first_chip_;
};

}  // namespace fabric
}  // namespace ibweave
