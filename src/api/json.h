// The one way in which each part of a fabric, and each finding that commands share, is put into JSON.
#pragma once

#include <string_view>

#include <nlohmann/json.hpp>

#include "pipeline/drains.h"
#include "pipeline/route.h"

namespace ibweave::api {

using Json = nlohmann::ordered_json;

/// An array with `convert(item)` for each item.
template <class Items, class Convert>
Json json_list(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

/// ASCII only, so that no description can drive a terminal; bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& json);

/// The members of both objects.
Json joined(Json object, const Json& more);

/// `name` is the description as it is, so the GUID always stands beside it.
Json node_json(std::string_view guid, std::string_view name);
Json node_json(const Fabric& fabric, NodeId id);
/// An empty label is left out.
Json port_json(std::string_view guid, std::size_t port, std::string_view name, std::string_view label);
/// The port, without its label, and the first LID.
Json endpoint_json(const Fabric& fabric, EndpointId id);
/// An object with the `ends` of a cable, starting at `port`.
Json link_json(const Fabric& fabric, PortId port);
Json links_json(const Fabric& fabric, const std::vector<PortId>& links);

Json ports_json(const PortSet& ports);
/// Routes and flows are whole numbers under static tables, and stay so in JSON.
Json amount_json(double amount);

/// `open_questions` and `assumptions`.
Json premises_json(const verify::Premises& premises, verify::Traffic traffic = verify::Traffic::kBetweenHosts);
Json transition_json(const Fabric& fabric, const verify::Transition& transition);
Json drained_json(const Fabric& fabric, const pipeline::Drained& drained);
Json refusals_json(const std::vector<pipeline::EngineRefusal>& refusals);

}  // namespace ibweave::api
