// A fabric as an installer sees it: devices with names, ports with labels, and cables that hold a link of each plane.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cabling/plan.h"
#include "fabric/chassis.h"
#include "fabric/fabric.h"

namespace ibweave::cabling {

/// What a plan says of a port, taken apart.
struct PortWords {
  std::string part;                  ///< a director's slot such as "l16", or an adapter such as "mlx5_0"; in lower case
  std::size_t chip = 0;              ///< the 2 of U2
  std::vector<std::size_t> numbers;  ///< "1/4/2" has three. None for an adapter that is named without its port
  bool is_slot = false;
  bool is_cage = false;  ///< "sw4p2": the numbers are a cage and its port, on any switch
};

/// Takes "7", "Port 7", "P7", "1/4/2", "sw4p2", "Blade 16_Port 2/20", "L16/U2/P20", "mlx5_0" and "node7 mlx5_0/P1".
/// Throws InputError for what a spreadsheet has made a date of.
PortWords parse_port(const PlannedEnd& end, const Location& where);

struct Socket {
  PortId port;  ///< none if the fabric lacks it
  /// The host's only adapter was taken for it, though its name does not say so.
  bool is_guess = false;
};

class Panel {
 public:
  /// Port n of a host is `adapters[n - 1]`, if there are any.
  Panel(const Fabric& fabric, std::vector<std::string> adapters);

  /// The port that stands for all planes of this one.
  [[nodiscard]] PortId socket_of(PortId port) const {
    return port.valid() && !sockets_.empty() ? sockets_[port] : port;
  }
  /// The socket at the far end of the cable in this one, or none.
  [[nodiscard]] PortId far_socket(PortId socket) const { return socket.valid() ? far_[socket] : PortId(); }
  /// Whether the link lies within a box, so that nobody has plugged it in.
  [[nodiscard]] bool is_internal(PortId port) const;

  /// The nodes that answer to a name, in any letter case.
  [[nodiscard]] const std::vector<NodeId>& nodes_called(const std::string& device) const;
  /// Gives a name of the plan to a switch that has another.
  void add_name(const std::string& device, NodeId node) { nodes_[key_of(device)] = {node}; }

  /// One for each node that could be meant. Throws InputError if the words are no port of such a device.
  [[nodiscard]] std::vector<Socket> find(const PlannedEnd& end, const PlannedCable& cable) const;
  /// The port of this switch, whatever its name.
  [[nodiscard]] PortId find_on(SwitchId id, const PortWords& words, bool is_by_number) const;

  /// Words that find() takes back.
  [[nodiscard]] PlannedEnd words_for(PortId socket) const;

  static std::string key_of(std::string_view device);

 private:
  void add_names(NodeId id);
  void join_planes(const std::vector<Chassis>& all_chassis);
  [[nodiscard]] std::vector<Socket> find_on_adapter(const std::vector<NodeId>& nodes, std::string_view adapter,
                                                    std::size_t number) const;
  [[nodiscard]] std::vector<Socket> find_nth_adapter(const std::vector<NodeId>& nodes, std::size_t number) const;
  [[nodiscard]] std::vector<Socket> find_on_host(const std::vector<NodeId>& nodes, const PlannedEnd& end,
                                                 const PortWords& words, bool is_by_number) const;
  [[nodiscard]] PortId find_by_label(SwitchId id, const PortWords& words) const;
  [[nodiscard]] bool finds_only(const PlannedEnd& end, PortId socket) const;

  const Fabric& fabric_;
  std::vector<std::string> adapters_;
  mutable std::unordered_map<std::string, std::vector<NodeId>> nodes_;  // GUIDs are added as they are asked for
  IdVector<SwitchId, SwitchId> box_;                                    // the first chip of its chassis, or none
  IdVector<PortId, PortId> sockets_;                                    // empty without planes
  IdVector<PortId, PortId> far_;
};

}  // namespace ibweave::cabling
