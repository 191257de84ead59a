// Whether switches can be updated under traffic, in words and in JSON.
#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "cli/json.h"
#include "fabric/describe.h"
#include "support/text.h"
#include "verify/transition.h"

namespace ibweave::cli {

inline std::string transition_text(const Fabric& fabric, const verify::Transition& transition) {
  if (transition.safe()) {
    return fmt::format("safe {}: no mixture of old and new tables has a forwarding or credit loop",
                       transition.traffic == verify::Traffic::kAll ? "for every LID" : "between hosts");
  }
  if (transition.verdict == verify::Verdict::kUnproven) {
    return "unproven: " + (transition.open_questions.empty() ? "a mixture needs entries that a dump lacks"
                                                             : transition.open_questions.front());
  }
  if (transition.forwarding_loop.empty() && transition.credit_loop.empty())
    return "unsafe: no mixture has a loop, but the new tables themselves are unsafe";
  std::vector<std::string> names;
  for (const SwitchId id : transition.forwarding_loop) names.push_back(name_of(fabric, id));
  for (const PortId link : transition.credit_loop) names.push_back(name_of(fabric, link));
  return fmt::format("unsafe: while old and new tables are mixed, {} {}",
                     transition.looping_lid.valid()
                         ? fmt::format("packets for LID {} can circle through", transition.looping_lid.index())
                         : "a credit loop can form over",
                     join(names, ", "));
}

inline Json transition_json(const Fabric& fabric, const verify::Transition& transition) {
  Json object = {{"safe", transition.safe()},
                 {"verdict", to_string(transition.verdict)},
                 {"traffic", transition.traffic == verify::Traffic::kAll ? "all" : "between_hosts"},
                 {"open_questions", transition.open_questions}};
  if (transition.looping_lid.valid()) object["forwarding_loop"]["lid"] = transition.looping_lid.index();
  for (const SwitchId id : transition.forwarding_loop) {
    object["forwarding_loop"]["switches"].push_back(to_string(fabric.node(id).guid));
  }
  for (const PortId link : transition.credit_loop) object["credit_loop"].push_back({{"ends", ends_json(fabric, link)}});
  return object;
}

}  // namespace ibweave::cli
