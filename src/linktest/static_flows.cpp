#include "linktest/static_flows.h"

#include <bit>

#include <fmt/core.h>

namespace ibweave::linktest {
namespace {

constexpr std::string_view kIfFlowsAdapt =
    "the switches route adaptively, so flows may leave the planned routes and blame the wrong cable";

bool shows_adaptive_routing(const Fabric& fabric, const Routing& routing) {
  if (!routing.groups.empty()) return routing.adapts(fabric);
  const AdaptiveRouting sign = fabric.capture().adaptive_routing;
  return sign == AdaptiveRouting::kOn || sign == AdaptiveRouting::kCutOff ||
         (routing.provenance && !routing.provenance->adaptive_file.empty());
}

}  // namespace

StaticFlows judge_static_flows(const Fabric& fabric, const Routing& routing, const PathSls& sls) {
  if (!shows_adaptive_routing(fabric, routing)) return {};
  if (fabric.capture().adaptive_routing != AdaptiveRouting::kOn) {
    return {false,
            {},
            fmt::format("{}. With a whole ibdiagnet2.db_csv as FABRIC, its AR_INFO tells whether some SL stays "
                        "static; otherwise turn adaptive routing off for the test",
                        kIfFlowsAdapt)};
  }
  const AdaptiveTraffic& traffic = fabric.capture().adaptive_traffic;
  const bool may_hash = routing.groups.empty() || routing.groups.has_entries_in(EntryState::kHashed);
  const unsigned adaptive = (traffic.has_rc ? traffic.sls : 0U) | (may_hash ? traffic.hashed_sls : 0U);
  const unsigned in_use =
      sls == PathSls::uniform(fabric, sls.highest()) ? 1U << sls.highest().index() : (2U << sls.highest().index()) - 1;
  if ((adaptive & in_use) == 0) {
    return {true,
            {},
            fmt::format("the switches route adaptively, but AR_INFO says that {}, so these flows stay static",
                        traffic.has_rc ? "their SL is exempt" : "RC is exempt by by_transport_disable")};
  }
  // SL 15 is often mapped to the lane that drops.
  if (const auto sl = static_cast<std::size_t>(std::countr_one(adaptive));
      sl + 1 < kSlCount && routing.path_sls.all_zero()) {
    return {false, Sl(sl),
            fmt::format("{0}. AR_INFO says that SL {1} stays static on every switch: plan with --sl {1}", kIfFlowsAdapt,
                        sl)};
  }
  return {false,
          {},
          fmt::format("{}. AR_INFO shows no SL for them that stays static: take one out of the subnet manager's "
                      "ar_sl_mask and hbf_sl_mask and plan with --sl, or turn adaptive routing off for the test",
                      kIfFlowsAdapt)};
}

}  // namespace ibweave::linktest
