// Finds what a user means by a name. Every failure is an InputError that quotes `where` and lists what matched.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fabric/builder.h"
#include "fabric/fabric.h"
#include "fabric/glob_index.h"
#include "support/error.h"

namespace ibweave {
inline namespace fabric {

/// A name is tried as a description, a host name (the description's first word), the name inside a managed switch's
/// "MF0;name:model/U1", a node or port GUID with 0x, a LID, a part of a chassis, and as name_of() prints it, in that
/// order. In a host list it may also stand for many nodes: a host's adapters, a chassis, a slot, or what a glob
/// matches. An index serves one thread at a time.
class NameIndex {
 public:
  explicit NameIndex(const Fabric& fabric);

  [[nodiscard]] NodeId node(std::string_view name, const Location& where = {}) const;

  /// One thing that owns LIDs. NODE:PORT picks a port of a CA that has several.
  [[nodiscard]] EndpointId endpoint(std::string_view name, const Location& where = {}) const;

  /// The cabled port that NODE:PORT names. PORT is a number or a front-panel label.
  [[nodiscard]] PortId cable(std::string_view name, const Location& where = {}) const;

  /// The endpoints of a Slurm host list, in its order and each once.
  [[nodiscard]] std::vector<EndpointId> endpoints(std::string_view host_list, const Location& where = {}) const;
  /// The same for a list that must name nothing but hosts. A glob chooses among the hosts.
  [[nodiscard]] std::vector<EndpointId> hosts(std::string_view host_list, const Location& where = {}) const;

  /// Whether one name of a host list stands for nothing in the fabric. A glob is never absent.
  [[nodiscard]] bool is_absent(std::string_view name) const;

  /// Adds the nodes, or the NODE:PORT cables, of a host list to `equipment`.
  void add_equipment(std::string_view host_list, Equipment& equipment, const Location& where = {}) const;

  /// The names that a host list expands to, which need not be known. One name may itself hold commas or brackets.
  [[nodiscard]] std::vector<std::string> names_in(std::string_view host_list, const Location& where = {}) const;

 private:
  using NodesByName = std::unordered_map<std::string_view, std::vector<NodeId>>;
  using NodesByNewName = std::map<std::string, std::vector<NodeId>, std::less<>>;
  struct PortName {
    std::string_view node;
    std::string_view port;
  };

  void add_chassis();
  [[nodiscard]] std::vector<NodeId> matching_nodes(std::string_view name) const;
  [[nodiscard]] std::vector<NodeId> nodes_printed_as(std::string_view name) const;
  [[nodiscard]] std::vector<NodeId> nodes_like(std::string_view glob, const Location& where) const;
  [[nodiscard]] std::vector<NodeId> set_of_nodes(std::string_view name, const Location& where) const;
  [[nodiscard]] std::vector<EndpointId> matching_endpoints(std::string_view name, const Location& where) const;
  [[nodiscard]] std::vector<EndpointId> matching_hosts(std::string_view name, const Location& where) const;
  [[nodiscard]] EndpointId addressed_endpoint(std::string_view name) const;
  [[nodiscard]] std::optional<PortName> split_at_port(std::string_view name) const;
  [[nodiscard]] bool names_a_port(std::string_view name) const;
  [[nodiscard]] bool is_a_pattern(std::string_view name) const;

  const Fabric& fabric_;
  bool are_names_numbers_ = false;  // as in many graphs, where a number that names nothing is then no LID either
  NodesByName by_description_;
  NodesByName by_short_name_;
  NodesByNewName by_escaped_description_;  // where printable() changes it
  NodesByNewName by_part_;                 // chassis, their slots and their chips
  std::map<Guid, std::vector<NodeId>> by_system_guid_;
  mutable std::optional<GlobIndex> globs_;  // made for the first glob
};

}  // namespace fabric
}  // namespace ibweave
