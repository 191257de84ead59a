// Collects what a reader or generator knows, in any order, then checks it and makes a Fabric.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "support/error.h"

namespace ibweave {
inline namespace fabric {

/// A node of a builder. The finished fabric numbers its nodes afresh.
using DraftId = Id<struct DraftTag>;

struct DraftPort {
  DraftId node;
  PortNumber number;
};

struct Address {
  Guid guid{};          ///< the port's; 0 takes the node's GUID plus the port number
  std::size_t lid = 0;  ///< 0 has one assigned
  std::size_t lmc = 0;
};

/// Plain data, which a caller may amend before build(). Every `origin` is quoted in errors.
struct FabricBuilder {
  struct DraftNode {
    Node node;
    Location origin;
    /// Set when the node is defined, so that a later renaming does not turn it into a host.
    bool is_aggregation_node = false;
    /// Its description was shared with a node that may have been left out since.
    bool had_namesake = false;
    /// Its ports stay the planes of one even if their LIDs are cleared.
    bool had_planes = false;
  };
  struct DraftAddress {
    DraftPort port;
    Address address;
    Location origin;
  };
  struct DraftCable {
    DraftPort near;
    DraftPort far;
    Link link;
    Location origin;
    LinkState state = LinkState::kNotGiven;
  };
  struct DraftLabel {
    DraftPort port;
    std::string text;
  };

  DraftId add_node(Node node, const Location& origin = {});
  /// Fills in a node that was added as a placeholder.
  void define_node(DraftId id, Node node, const Location& origin);
  /// For port 0 of a switch, or a cabled port of another node. The same address may be given again.
  void set_address(DraftPort port, const Address& address, const Location& origin = {});
  /// A cable may be given once, or once from each end.
  void connect(DraftPort near, DraftPort far, Link link, const Location& origin = {},
               LinkState state = LinkState::kNotGiven);
  void set_label(DraftPort port, std::string text);

  /// Keeps the name of a file that closes before build(), for the origins that refer to it.
  std::string_view keep_file_name(std::string name) { return file_names.emplace_back(std::move(name)); }

  /// Throws InputError for contradictions, duplicates and exceeded limits. Missing LIDs are assigned in GUID order.
  [[nodiscard]] Fabric build(Warnings& warnings) const;

  IdVector<DraftId, DraftNode> nodes;
  std::vector<DraftAddress> addresses;
  std::vector<DraftCable> cables;
  std::vector<DraftLabel> labels;
  /// For formats that list every cable from both ends: one that is not means that the file is damaged.
  bool cables_listed_twice = false;
  /// build() adds what the states of the cables say.
  Capture capture;
  std::deque<std::string> file_names;
};

/// Equipment to take out of a fabric. A cable is named by either end.
struct Equipment {
  std::vector<NodeId> nodes;
  std::vector<PortId> cables;
};

/// Marks both ends of its cables, and of those of its nodes.
IdVector<PortId, bool> cable_ends_of(const Fabric& fabric, const Equipment& equipment);

/// A builder that holds these ports with their nodes, and their cables unless both ends are marked in `left_out`. The
/// far ends must be among them. A CA or router without a cable is dropped. LIDs stay.
FabricBuilder copy_ports(const Fabric& fabric, std::span<const PortId> ports,
                         const IdVector<PortId, bool>& left_out = {});

/// The same for all of `fabric` but `removed`.
FabricBuilder to_builder(const Fabric& fabric, const Equipment& removed = {});

/// For a builder of `fabric`: has the LIDs that the input did not give assigned anew.
void forget_assigned_lids(const Fabric& fabric, FabricBuilder& builder);

}  // namespace fabric
}  // namespace ibweave
