#include "api/json.h"

#include <cmath>

#include "api/words.h"

namespace ibweave::api {
namespace {

Json port_json(const Fabric& fabric, PortId id, std::string_view label) {
  const Node& node = fabric.node(fabric.port(id).node);
  return api::port_json(to_string(node.guid), fabric.port(id).number.index(), node.description, label);
}

}  // namespace

std::string dump(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace); }

Json joined(Json object, const Json& more) {
  object.update(more);
  return object;
}

Json node_json(std::string_view guid, std::string_view name) { return {{"guid", guid}, {"name", name}}; }

Json node_json(const Fabric& fabric, NodeId id) {
  return node_json(to_string(fabric.node(id).guid), fabric.node(id).description);
}

Json port_json(std::string_view guid, std::size_t port, std::string_view name, std::string_view label) {
  Json object = {{"guid", guid}, {"port", port}, {"name", name}};
  if (!label.empty()) object["label"] = label;
  return object;
}

Json endpoint_json(const Fabric& fabric, EndpointId id) {
  return joined(port_json(fabric, fabric.endpoint(id).port, ""), {{"lid", fabric.endpoint(id).lid.index()}});
}

Json link_json(const Fabric& fabric, PortId port) {
  const auto end = [&](PortId id) { return port_json(fabric, id, fabric.label(id)); };
  return {{"ends", Json::array({end(port), end(fabric.port(port).peer)})}};
}

Json links_json(const Fabric& fabric, const std::vector<PortId>& links) {
  return json_list(links, [&](PortId link) { return link_json(fabric, link); });
}

Json ports_json(const PortSet& ports) {
  Json list = Json::array();
  ports.for_each([&](PortNumber port) { list.push_back(port.index()); });
  return list;
}

Json amount_json(double amount) {
  constexpr double kMostExact = 0x1p53;
  return amount == std::floor(amount) && amount < kMostExact ? Json(static_cast<std::uint64_t>(amount)) : Json(amount);
}

Json premises_json(const verify::Premises& premises, verify::Traffic traffic) {
  return {{"open_questions", premises.open_for(traffic)}, {"assumptions", premises.assumptions}};
}

Json transition_json(const Fabric& fabric, const verify::Transition& transition) {
  Json object = {{"safe", transition.safe()},
                 {"verdict", to_string(transition.verdict)},
                 {"traffic", key_of(transition.traffic)},
                 {"open_questions", transition.open_questions}};
  if (transition.looping_lid.valid()) object["forwarding_loop"]["lid"] = transition.looping_lid.index();
  for (const SwitchId id : transition.forwarding_loop) {
    object["forwarding_loop"]["switches"].push_back(to_string(fabric.node(id).guid));
  }
  if (!transition.credit_loop.empty()) object["credit_loop"] = links_json(fabric, transition.credit_loop);
  return object;
}

Json drained_json(const Fabric& fabric, const pipeline::Drained& drained) {
  return {
      {"chassis", drained.chassis},
      {"switches", json_list(drained.switches, [&](SwitchId id) { return node_json(fabric, Fabric::node_of(id)); })},
      {"cables", links_json(fabric, drained.cables)}};
}

Json refusals_json(const std::vector<pipeline::EngineRefusal>& refusals) {
  return json_list(refusals, [](const auto& one) { return Json{{"engine", one.engine}, {"reason", one.reason}}; });
}

}  // namespace ibweave::api
