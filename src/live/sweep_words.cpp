#include "live/sweep_words.h"

#include <array>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/renumbering.h"
#include "support/text.h"

namespace ibweave::live {
namespace {

/// How many switches, hosts and cables between switches `fabric` has that `other` lacks.
std::array<std::size_t, 3> count_missing_from(const Fabric& other, const Fabric& fabric) {
  std::array<std::size_t, 3> counts{};
  const Renumbering same(fabric, other);
  for (const SwitchId id : fabric.switches()) counts[0] += same(id).valid() ? 0U : 1U;
  for (const EndpointId id : fabric.hosts()) counts[1] += same(id).valid() ? 0U : 1U;
  for (const PortId id : fabric.cables()) {
    if (!fabric.peer_switch(id).valid()) continue;  // switches have the lower ends
    const SwitchId far = same(fabric.peer_switch(id));
    counts[2] += same(id).valid() && far.valid() && other.peer_switch(same(id)) == far ? 0U : 1U;
  }
  return counts;
}

std::string describe_way(const Rollout& rollout) {
  if (!rollout.held_is_known) return "; unproven transition, since not every switch has said what it holds";
  if (!rollout.update) return "";
  const pipeline::Update& update = *rollout.update;
  const std::string stages = counted(update.stages.size(), "stage");
  if (!update.is_free_of_loops) {
    return fmt::format("; a loop is possible while switches are updated{}",
                       update.old_has_loop ? ", since their tables have one" : "");
  }
  if (!rollout.lanes_are_known)
    return fmt::format("; unproven transition in {}, since the old SLs are a guess", stages);
  if (update.stages.empty()) return "";
  const std::string_view scope = update.traffic == verify::Traffic::kAll ? "for every LID" : "between hosts";
  return fmt::format(
      "; safe transition {}, {} in {}", scope,
      update.is_hitless() ? "hitless" : fmt::format("with a pause for {}", counted(update.paused.size(), "entry")),
      stages);
}

}  // namespace

FabricChanges compare_fabrics(const Fabric& before, const Fabric& after) {
  constexpr std::array<std::string_view, 3> kNouns{"switch", "host", "cable"};
  std::vector<std::string> parts;
  bool has_loss = false;
  for (const auto& [sign, counts] :
       {std::pair('-', count_missing_from(after, before)), std::pair('+', count_missing_from(before, after))}) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts.at(i) > 0) parts.push_back(sign + counted(counts.at(i), kNouns.at(i)));
      has_loss = has_loss || (sign == '-' && counts.at(i) > 0);
    }
  }
  return {join(parts, ", "), has_loss};
}

std::string describe(const Rollout& rollout, std::optional<std::uint64_t> changed, double seconds) {
  const Routing& routing = rollout.goal->routing();
  const std::size_t lanes = rollout.goal->verified().verification().lanes;
  const std::string_view by_sl2vl = lanes == 1 ? "" : " by SL2VL";
  return fmt::format("{} in {:.3f} s; safe in {}{}{}",
                     changed ? fmt::format("entries moved: {}", with_commas(*changed)) : "routed afresh", seconds,
                     counted(lanes, "lane"),
                     routing.path_sls.all_zero() ? by_sl2vl : " by path SL, so not for applications that send on SL 0",
                     describe_way(rollout));
}

std::string describe_small_tables(const Discovery& sweep) {
  if (sweep.too_small.empty()) return {};
  return fmt::format(
      "; but LID {} is beyond the tables of {}, such as {}, whose own ports cannot reach it: have OpenSM "
      "assign lower LIDs with -r",
      sweep.fabric.top_lid().index(), counted(sweep.too_small.size(), "switch"),
      name_of(sweep.fabric, sweep.too_small.front()));
}

}  // namespace ibweave::live
