// The calls that make and show fabrics.

#include "api/words.h"
#include "flags/families.h"
#include "python/invocation.h"

namespace ibweave::python {
namespace {

Answer holding(HeldFabric held) { return {.fabric = std::make_shared<const HeldFabric>(std::move(held))}; }

Answer read_fabric_file(Invocation& call) {
  api::FabricSource source;
  call.positional("FABRIC", source.path, "");
  declare_supplements(call, source);
  call.refuse_the_rest();
  return holding({api::load_fabric(source, call.context()), source, api::CaptureFile(source.path)});
}

/// Nodes are [id, attributes], edges [source, target, attributes], and all values are text.
Answer read_graph(Invocation& call) {
  api::FabricSource source;
  declare_supplements(call, source);
  call.refuse_the_rest();
  const api::Json given = api::Json::parse(call.call().data);
  formats::PlainGraph graph{given.at("graph").get<formats::Attributes>()};
  for (const api::Json& node : given.at("nodes"))
    graph.nodes.push_back({node.at(0), node.at(1).get<formats::Attributes>()});
  for (const api::Json& edge : given.at("edges"))
    graph.edges.push_back({edge.at(0), edge.at(1), edge.at(2).get<formats::Attributes>(), {}, given.at("directed")});
  return holding({api::load_fabric(graph, source, call.context())});
}

api::Json typed_json(const formats::Attributes& attributes) {
  api::Json object = api::Json::object();
  for (const auto& [key, value] : attributes) {
    const bool is_text = std::ranges::find(formats::kGraphKeys, key, &formats::GraphKey::name)->type == "string";
    object[key] = is_text ? api::Json(value) : api::Json(parse_unsigned(value).value_or(0));
  }
  return object;
}

Answer show_graph(Invocation& call) {
  const api::ExportRequest request = call.request(api::ExportRequest{api::TextFormat::kGraphml});
  const formats::PlainGraph graph =
      formats::to_plain_graph(call.fabric(), topology::find_places(call.fabric()), !request.switches_only);
  const auto node_json = [](const auto& node) { return api::Json::array({node.id, typed_json(node.attributes)}); };
  const auto edge_json = [](const auto& edge) {
    return api::Json::array({edge.source, edge.target, typed_json(edge.attributes)});
  };
  return {api::dump({{"graph", typed_json(graph.attributes)},
                     {"nodes", api::json_list(graph.nodes, node_json)},
                     {"edges", api::json_list(graph.edges, edge_json)}})};
}

Answer generate_fabric(Invocation& call) {
  const std::string kind = call.take("kind");
  const std::string file = call.take("output");
  const std::span all = flags::families();
  const auto family = std::ranges::find_if(all, [&](const flags::Family& one) { return one.name == kind; });
  if (family == all.end()) throw flags::BadValue("unexpected argument " + excerpt(kind));
  const flags::GenArguments& arguments = declare_family(call, *family);
  call.refuse_the_rest();
  Fabric fabric = arguments.generate();
  if (!file.empty())
    api::write_file(file, [&](const formats::TextSink& out) { api::write_generated(fabric, arguments.seed, out); });
  return holding({std::move(fabric)});
}

Answer remove_parts(Invocation& call) {
  const api::WhatifRequest request = call.request<api::WhatifRequest>();
  return holding(
      {api::without(call.fabric(), api::equipment_of(NameIndex(call.fabric()), request.remove), call.context()),
       {},
       call.held_fabric()->file});
}

Answer list_nodes(Invocation& call) {
  const Fabric& fabric = call.fabric();
  const auto switch_json = [&](SwitchId id) { return api::endpoint_json(fabric, Fabric::endpoint_of(id)); };
  const auto host_json = [&](EndpointId id) {
    const SwitchId home = fabric.endpoint(id).home;
    return api::joined(api::endpoint_json(fabric, id),
                       {{"switch", home.valid() ? api::Json(home.index()) : api::Json()}});
  };
  return {api::dump({{"switches", api::json_list(fabric.switches(), switch_json)},
                     {"hosts", api::json_list(hosts_by_name(fabric), host_json)}})};
}

Answer count_nodes(Invocation& call) { return {.text = api::describe_counts(call.fabric())}; }

/// In the order of analysis::link_loads().
Answer list_links(Invocation& call) {
  constexpr std::size_t kColumns = 4;
  const Fabric& fabric = call.fabric();
  const auto cells = std::make_shared<std::vector<std::int32_t>>();
  for (const PortId link : fabric.switch_ports()) {
    if (!fabric.peer_switch(link).valid()) continue;
    for (const PortId end : {link, fabric.port(link).peer}) {
      cells->push_back(static_cast<std::int32_t>(fabric.switch_at(end).index()));
      cells->push_back(static_cast<std::int32_t>(fabric.port(end).number.index()));
    }
  }
  return {.view = View{cells,
                       cells->data(),
                       "=i4",
                       {cells->size() / kColumns, kColumns},
                       {kColumns * sizeof(std::int32_t), sizeof(std::int32_t)}}};
}

constexpr auto kFabricEntries = std::to_array<Entry>({{"info.read", read_fabric_file},
                                                      {"info.graph", read_graph},
                                                      {"export.graph", show_graph},
                                                      {"gen", generate_fabric},
                                                      {"whatif.remove", remove_parts},
                                                      {"info.nodes", list_nodes},
                                                      {"info.counts", count_nodes},
                                                      {"info.links", list_links}});

}  // namespace

std::span<const Entry> fabric_entries() { return kFabricEntries; }

}  // namespace ibweave::python
