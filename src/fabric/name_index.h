// Finds what a user means by a name. Every failure is an InputError that quotes `where` and lists what matched.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "fabric/builder.h"
#include "fabric/fabric.h"
#include "support/error.h"

namespace ibweave {

/// A name is tried as a description, a host name (the description's first word), the name inside a managed switch's
/// "MF0;name:model/U1", a node or port GUID with 0x, and a LID, in that order.
class NameIndex {
 public:
  explicit NameIndex(const Fabric& fabric);

  [[nodiscard]] NodeId node(std::string_view name, const Location& where = {}) const;

  /// One thing that owns LIDs. NODE:PORT picks a port of a CA that has several.
  [[nodiscard]] EndpointId endpoint(std::string_view name, const Location& where = {}) const;

  /// The cabled port that NODE:PORT names. PORT is a number or a front-panel label.
  [[nodiscard]] PortId cable(std::string_view name, const Location& where = {}) const;

  /// The endpoints of a Slurm host list, in its order and each once. A host name stands for all that host's adapters.
  [[nodiscard]] std::vector<EndpointId> endpoints(std::string_view host_list, const Location& where = {}) const;

  /// Adds the nodes, or the NODE:PORT cables, of a host list to `equipment`.
  void add_equipment(std::string_view host_list, Equipment& equipment, const Location& where = {}) const;

 private:
  using NodesByName = std::unordered_map<std::string_view, std::vector<NodeId>>;

  [[nodiscard]] std::vector<NodeId> matching_nodes(std::string_view name) const;
  [[nodiscard]] std::vector<NodeId> nodes_of_one_host(std::string_view name, const Location& where) const;
  [[nodiscard]] std::vector<EndpointId> matching_endpoints(std::string_view name, const Location& where) const;
  [[nodiscard]] EndpointId addressed_endpoint(std::string_view name) const;
  [[nodiscard]] bool names_a_port(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names_in(std::string_view host_list, const Location& where) const;

  const Fabric& fabric_;
  NodesByName by_description_;
  NodesByName by_short_name_;
};

}  // namespace ibweave
