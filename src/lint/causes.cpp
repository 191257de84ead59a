#include "lint/causes.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "fabric/front_panel.h"
#include "lint/findings.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

/// Completes "5 cables of "leaf3" …". Empty for the kinds that no broken part brings about.
std::string_view symptom_of(LintKind kind) {
  switch (kind) {
    case LintKind::kMissingCable:
    case LintKind::kPlanMissing: return "are missing";
    case LintKind::kLost: return "are lost";
    case LintKind::kLinkNotActive: return "are not Active";
    case LintKind::kLinkErrors: return "have errors";
    case LintKind::kSlowed:
    case LintKind::kSlowLink: return "are slow";
    case LintKind::kNarrowLink: return "are narrow";
    default: return {};
  }
}

/// Something that several cables are plugged into.
struct SharedPart {
  CauseKind kind{};
  std::set<SwitchId> chips;
  std::vector<std::size_t> cases;
  PortId example;
};

class CauseFinder {
 public:
  CauseFinder(const Fabric& fabric, LintKind kind, Severity severity, std::vector<LintCase>& cases)
      : fabric_(fabric), kind_(kind), severity_(severity), cases_(cases), is_taken_(cases.size()) {}

  std::vector<LintFinding> take() && {
    take_consequences();
    if (severity_ != Severity::kNote && !symptom_of(kind_).empty()) {
      for (SharedPart& part : shared_parts()) take_part(part);
    }
    std::vector<LintCase> rest;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (!is_taken_[i]) rest.push_back(std::move(cases_[i]));
    }
    cases_ = std::move(rest);
    return std::move(found_);
  }

 private:
  void add(LintCause cause, const std::vector<std::size_t>& places) {
    LintFinding& finding = found_.emplace_back(LintFinding{kind_, severity_, {}, std::move(cause)});
    for (const std::size_t i : places) {
      is_taken_[i] = true;
      finding.cases.push_back(std::move(cases_[i]));
    }
  }

  void take_consequences() {
    std::map<std::string, std::vector<std::size_t>> by_switch;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (!cases_[i].went_with.empty()) by_switch[cases_[i].went_with].push_back(i);
    }
    for (const auto& [message, places] : by_switch)
      add({CauseKind::kMissingSwitch, message, "mend that first"}, places);
  }

  /// The one with the most cases first, and of two with the same the smaller part.
  [[nodiscard]] std::vector<SharedPart> shared_parts() const {
    std::map<std::pair<std::string_view, std::string_view>, SharedPart> slots;
    std::map<SwitchId, SharedPart> switches;
    std::map<std::pair<SwitchId, std::size_t>, SharedPart> modules;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      for (const LintEnd& end : cases_[i].ends) {
        const PortId port = port_at(fabric_, end);
        const SwitchId at = port.valid() ? fabric_.switch_at(port) : SwitchId();
        if (!at.valid()) continue;
        const auto join = [&](SharedPart& part, CauseKind kind) {
          if (part.cases.empty()) part = {.kind = kind, .example = port};
          part.chips.insert(at);
          if (part.cases.empty() || part.cases.back() != i) part.cases.push_back(i);
        };
        join(switches[at], CauseKind::kSwitch);
        join(modules[{at, (end.port - 1) / ports_per_cage(fabric_, at)}], CauseKind::kModule);
        const ChipName name = chip_name(fabric_.node(at));
        if (!name.slot().empty()) join(slots[{name.chassis, name.slot()}], CauseKind::kSlot);
      }
    }
    std::vector<SharedPart> parts;
    parts.reserve(modules.size() + switches.size());
    for (auto& [key, part] : modules) parts.push_back(std::move(part));
    for (auto& [key, part] : switches) parts.push_back(std::move(part));
    for (auto& [key, part] : slots) parts.push_back(std::move(part));
    std::ranges::stable_sort(parts, std::greater(), [](const SharedPart& part) { return part.cases.size(); });
    return parts;
  }

  /// Whether faults that fall at random would seldom put so many on one part, by the Poisson distribution. The ports
  /// of one module fail together, so they count once.
  [[nodiscard]] bool is_beyond_chance(const SharedPart& part) const {
    constexpr double kSeldom = 0.05;
    const std::size_t per_cage = ports_per_cage(fabric_, *part.chips.begin());
    const std::size_t faults = (part.cases.size() + per_cage - 1) / per_cage;
    const double parts = static_cast<double>(fabric_.switches().size()) / static_cast<double>(part.chips.size());
    const double mean =
        2 * static_cast<double>(cases_.size() - part.cases.size() + 1) / static_cast<double>(per_cage) / parts;
    double expected = parts;
    for (std::size_t n = 1; n <= faults; ++n) expected *= mean / static_cast<double>(n);
    return part.cases.size() > 2 && faults > 1 && expected < kSeldom;
  }

  void take_part(SharedPart& part) {
    std::erase_if(part.cases, [&](std::size_t i) { return is_taken_[i]; });
    if (part.cases.size() < 2 || (part.kind != CauseKind::kModule && !is_beyond_chance(part))) return;
    const NodeId node = fabric_.port(part.example).node;
    const ChipName chip = chip_name(fabric_.node(node));
    std::string place = name_of(fabric_, node);
    std::string fix = "check the switch, and what was done at it, before its cables";
    if (part.kind == CauseKind::kSlot) {
      place = fmt::format("slot {} of \"{}\"", printable(chip.slot()), printable(chip.chassis));
      fix = "reseat or replace the card in that slot";
    } else if (part.kind == CauseKind::kModule) {
      const std::size_t per_cage = ports_per_cage(fabric_, fabric_.as_switch(node));
      const std::size_t first = (fabric_.port(part.example).number.index() - 1) / per_cage * per_cage + 1;
      place = fmt::format("the module at ports {}-{} of {}", first, first + per_cage - 1, place);
      fix = "reseat or replace that module, or the one at the far end";
    }
    std::string message = fmt::format("{} of {} {}; the first: {}", counted(part.cases.size(), "cable"), place,
                                      symptom_of(kind_), cases_[part.cases.front()].message);
    add({part.kind, std::move(message), std::move(fix)}, part.cases);
  }

  const Fabric& fabric_;
  LintKind kind_;
  Severity severity_;
  std::vector<LintCase>& cases_;
  std::vector<bool> is_taken_;
  std::vector<LintFinding> found_;
};

}  // namespace

std::vector<LintFinding> take_common_causes(const Fabric& fabric, LintKind kind, Severity severity,
                                            std::vector<LintCase>& cases) {
  return CauseFinder(fabric, kind, severity, cases).take();
}

}  // namespace ibweave::lint
