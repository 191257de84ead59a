// The wiring of a fabric that does not exist yet: named nodes and cables, without GUIDs or LIDs.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/builder.h"

namespace ibweave::generate {

/// Throws InputError as soon as it outgrows a subnet: 49,151 nodes, of 254 ports each.
class Blueprint {
 public:
  struct Part {
    Role role = Role::kSwitch;
    std::string description;
    std::size_t highest_port = 0;
    DraftId chassis;  ///< the chip whose GUID is the system GUID, if not its own
  };
  struct Cable {
    DraftPort near;
    DraftPort far;
    std::optional<Link> link;  ///< if it differs from the rest of the fabric
  };

  /// A node without cables.
  DraftId add(Role role, std::string description);
  DraftId add_switch(std::string name) { return add(Role::kSwitch, std::move(name)); }
  /// A host on the next port of `home`, described as "node00042 HCA-1". Connect it again to give it a second port.
  DraftId add_host(DraftId home, std::string_view prefix = "node");
  void add_hosts(DraftId home, std::size_t count, std::string_view prefix = "node");

  /// Joins the next ports of two nodes, or two ports of one.
  void connect(DraftId near, DraftId far);
  /// Joins two given ports. Ports below them stay free.
  void connect_ports(DraftId near, std::size_t near_port, DraftId far, std::size_t far_port);

  void rename(DraftId id, std::string description) { parts_[id].description = std::move(description); }
  /// `first_chip` must not have been added after `id`.
  void put_in_chassis(DraftId id, DraftId first_chip) { parts_[id].chassis = first_chip; }

  /// The first node whose description, or its first word, is `name`. O(nodes).
  [[nodiscard]] DraftId find(std::string_view name) const;
  /// In the order in which they were added.
  [[nodiscard]] std::vector<DraftId> all(Role role) const;
  [[nodiscard]] const IdVector<DraftId, Part>& parts() const { return parts_; }
  [[nodiscard]] std::span<Cable> cables() { return cables_; }

 private:
  DraftPort claim(DraftId id, std::size_t port);

  IdVector<DraftId, Part> parts_;
  std::vector<Cable> cables_;
  std::size_t host_count_ = 0;
};

/// The product of `factors`, as a number of nodes. Throws InputError if it is 0 or more than a subnet holds.
std::size_t node_count(const std::vector<std::size_t>& factors);

}  // namespace ibweave::generate
