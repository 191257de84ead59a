#pragma once

#include <set>
#include <stdexcept>

#include <fmt/core.h>

#include "fabric/name_index.h"
#include "generate/generate.h"
#include "lint/lint.h"
#include "support/random.h"

namespace ibweave::test {

using Findings = std::vector<lint::LintFinding>;
using Ends = std::set<std::pair<Guid, std::size_t>>;

inline std::string printed(const Findings& findings) {
  std::string text;
  for (const lint::LintFinding& finding : findings) {
    for (const lint::LintCase& one : finding.cases) {
      text +=
          fmt::format("{} {}: {}; {}\n", to_string(finding.severity), lint::key_of(finding.kind), one.message, one.fix);
    }
  }
  return text;
}

inline std::vector<std::string> kinds_of(const Findings& findings) {
  std::vector<std::string> kinds;
  for (const lint::LintFinding& one : findings)
    kinds.push_back(fmt::format("{} {}", to_string(one.severity), lint::key_of(one.kind)));
  return kinds;
}

inline Ends ends_of(const std::vector<lint::LintEnd>& ends, bool with_ports) {
  Ends set;
  for (const lint::LintEnd& end : ends) set.emplace(end.guid, with_ports ? end.port : 0);
  return set;
}

inline Fabric without_nodes(const Fabric& whole, const std::string& set) {
  Equipment gone;
  NameIndex(whole).add_equipment(set, gone);
  Warnings warnings;
  return to_builder(whole, gone).build(warnings);
}

/// A fabric to be miscabled.
class Workshop {
 public:
  using Cable = FabricBuilder::DraftCable;

  explicit Workshop(const generate::Blueprint& plan, const generate::GenerateOptions& options = {})
      : whole_(generate::generate(plan, options)), builder_(to_builder(whole_)), random_(options.seed) {}

  [[nodiscard]] const Fabric& whole() const { return whole_; }
  [[nodiscard]] FabricBuilder& builder() { return builder_; }
  [[nodiscard]] const std::string& name(DraftPort end) const { return builder_.nodes[end.node].node.description; }
  [[nodiscard]] bool is_switch(DraftPort end) const { return builder_.nodes[end.node].node.kind == NodeKind::kSwitch; }

  [[nodiscard]] DraftId node(std::string_view description) const {
    for (const DraftId id : builder_.nodes.ids()) {
      if (builder_.nodes[id].node.description == description) return id;
    }
    throw std::invalid_argument(std::string(description));
  }

  /// With its near end at `near`.
  Cable& cable(std::string_view near, std::string_view far) {
    for (Cable& one : builder_.cables) {
      if (name(one.far) == near) std::swap(one.near, one.far);
      if (name(one.near) == near && name(one.far) == far) return one;
    }
    throw std::invalid_argument(std::string(near));
  }

  /// Between switches, either way round.
  Cable& any_cable() {
    while (true) {
      Cable& one = builder_.cables[random_.below(builder_.cables.size())];
      if (random_.below(2) == 0) std::swap(one.near, one.far);
      if (is_switch(one.near) && is_switch(one.far)) return one;
    }
  }

  /// The end of a cable that is in this port.
  DraftPort& plug(const lint::LintEnd& end) {
    for (Cable& one : builder_.cables) {
      for (DraftPort* const at : {&one.near, &one.far}) {
        if (name(*at) == end.name && at->number.index() == end.port) return *at;
      }
    }
    throw std::invalid_argument(end.name);
  }

  Cable remove(Cable& one) {
    const Cable copy = one;
    builder_.cables.erase(builder_.cables.begin() + (&one - builder_.cables.data()));
    return copy;
  }

  DraftPort new_port(DraftId id) { return {id, PortNumber(++builder_.nodes[id].node.port_count)}; }

  Cable& add(DraftId near, DraftId far) {
    const DraftPort first = new_port(near);
    builder_.connect(first, new_port(far), {.width = 4, .speed = Speed::kEdr});
    return builder_.cables.back();
  }

  [[nodiscard]] Ends ends(const Cable& one, bool with_ports) const {
    Ends set;
    for (const DraftPort end : {one.near, one.far}) {
      set.emplace(builder_.nodes[end.node].node.guid, with_ports ? end.number.index() : 0);
    }
    return set;
  }

  [[nodiscard]] Fabric build() const {
    Warnings warnings;
    return builder_.build(warnings);
  }
  [[nodiscard]] Findings findings() const { return lint::lint(build()); }

 private:
  Fabric whole_;
  FabricBuilder builder_;
  Random random_;
};

}  // namespace ibweave::test
