// The port groups of NVIDIA's subnet manager (its pgrp_policy_file), whose names may stand in a file of roots.
//
//   port-group
//   name: spines
//   port-regexp: spine.*
//   end-port-group
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// Only the switches in each group are kept.
class PortGroups {
 public:
  /// Has the predefined groups, such as ALL_SWITCHES.
  explicit PortGroups(const Fabric& fabric);

  /// Adds those of a file. Throws InputError if it is malformed.
  void read(LineScanner& scanner);

  [[nodiscard]] bool has(std::string_view name) const { return groups_.contains(name); }
  /// Throws InputError if the group rests on a rule that cannot be followed. Other groups may: the file serves more
  /// than routing.
  [[nodiscard]] std::vector<SwitchId> switches(std::string_view name) const;

 private:
  struct Group {
    std::vector<bool> members;  // by switch
    std::optional<InputError> flaw;
  };

  void read_group(LineScanner& scanner);
  void apply_rule(std::string_view key, std::string_view value, const LineScanner& scanner, Group& group) const;
  void combine(bool subtracts, std::string_view names, const LineScanner& scanner, Group& group) const;

  const Fabric& fabric_;
  std::map<std::string, Group, std::less<>> groups_;
  std::size_t terms_ = 0;
};

}  // namespace ibweave::formats
