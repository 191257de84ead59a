#include "api/diff.h"

#include "api/files.h"

namespace ibweave::api {

DiffResult diff(const Fabric& fabric, const Routing& before, const Routing& after, const DiffRequest& request,
                const Context& context) {
  require_one_plane(fabric);
  DiffResult result{analysis::diff_routings(fabric, before, after), fabric,
                    verify::verify(fabric, after, {.assumed = request.assumed, .control = context.control})};
  const bool serves_all = result.verification.verdict(verify::Traffic::kAll) == verify::Verdict::kSafe;
  const verify::Traffic traffic = serves_all ? verify::Traffic::kAll : verify::Traffic::kBetweenHosts;
  result.transition = verify::judge_transition(fabric, before, after, result.verification, traffic, request.assumed);
  return result;
}

Json to_json(const DiffResult& result) {
  const auto switch_json = [&](const analysis::ChangedSwitch& one) {
    return joined(node_json(result.fabric, Fabric::node_of(one.id)),
                  {{"entries", one.changes.entries}, {"blocks", one.changes.blocks}});
  };
  const auto choices_json = [&](const analysis::ChangedChoices& one) -> Json {
    return {{"switch", node_json(result.fabric, Fabric::node_of(one.at))},
            {"lid", one.lid.index()},
            {"before", ports_json(one.before)},
            {"after", ports_json(one.after)}};
  };
  return {{"entries", result.total.entries},
          {"choice_entries", result.choice_entries},
          {"choices", json_list(result.choices, choices_json)},
          {"host_entries", result.total.host_entries},
          {"unknown_entries", result.total.unknown_entries},
          {"blocks", result.total.blocks},
          {"host_pairs", result.moved.count},
          {"broken_host_pairs", result.broken.count},
          {"mended_host_pairs", result.mended.count},
          {"sl_host_pairs", result.pairs_with_other_sl},
          {"sl2vl_rows", result.sl2vl_rows},
          {"verdict", to_string(result.verification.verdict(result.transition.traffic))},
          {"assumptions", result.verification.premises.assumptions},
          {"transition", transition_json(result.fabric, result.transition)},
          {"switches", json_list(result.switches, switch_json)}};
}

}  // namespace ibweave::api
