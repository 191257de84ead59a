#include <algorithm>
#include <bitset>
#include <set>
#include <tuple>
#include <unordered_map>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/limits.h"
#include "formats/graph/graph_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

constexpr std::uint64_t kFirstGraphSwitch = 0x20000000;
constexpr std::uint64_t kFirstGraphAdapter = 0x10000000;

std::optional<NodeKind> kind_called(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "host" || word == "hca" || word == "server") return NodeKind::kCa;
  const auto* const found = std::ranges::find(kGraphNodeKinds, word);
  if (found == kGraphNodeKinds.end()) return std::nullopt;
  return static_cast<NodeKind>(found - kGraphNodeKinds.begin());
}

/// Other tools' files have a `type` for all sorts of things, so it counts only where it names a kind.
NodeKind kind_in(const GraphValues& values) {
  if (values.text("kind").empty()) return kind_called(values.text("type")).value_or(NodeKind::kSwitch);
  if (const std::optional kind = kind_called(values.text("kind"))) return *kind;
  values.fail("kind", "give switch, host, ca or router");
}

Guid guid_of_graph_node(const PlainGraph::Node& node, const GraphValues& values) {
  const bool id_is_one = node.id.size() == 18 && node.id.starts_with("0x");
  return Guid{values.number("guid").value_or(id_is_one ? parse_unsigned(node.id.substr(2), 16).value_or(0) : 0)};
}

std::string description_in(const PlainGraph::Node& node, const GraphValues& values) {
  const bool is_ours = !values.text("guid").empty();
  if (is_ours && !values.text("description").empty()) return unescape_bytes(values.text("description"));
  for (const char* key : {"name", "label"}) {
    if (!values.text(key).empty()) return description_of_name(values.text(key), guid_of_graph_node(node, values));
  }
  return node.id;
}

GraphValues values_of(const PlainGraph::Edge& edge) {
  return {edge.attributes, fmt::format("the edge from {} to {}", excerpt(edge.source), excerpt(edge.target)),
          edge.origin};
}

/// Of two opposite edges, the one that says more. The other must agree with it.
const PlainGraph::Edge* one_for_both(const PlainGraph::Edge* one, const PlainGraph::Edge* other) {
  if (other->attributes.size() > one->attributes.size()) std::swap(one, other);
  const GraphValues kept = values_of(*one);
  const GraphValues dropped = values_of(*other);
  for (const char* key : {"link", "lanes", "inactive"}) {
    if (!dropped.text(key).empty() && dropped.text(key) != kept.text(key))
      dropped.fail(key, "it is one cable with the opposite edge, so give both the same");
  }
  return one;
}

/// An edge for each cable.
std::vector<const PlainGraph::Edge*> undirected_edges(const PlainGraph& graph) {
  std::vector<const PlainGraph::Edge*> edges;
  std::multimap<std::pair<std::string_view, std::string_view>, std::size_t> unanswered;
  for (const PlainGraph::Edge& edge : graph.edges) {
    check_port_total(2 * edges.size(), edge.origin);
    const bool may_pair = edge.is_directed && edge.source != edge.target;
    const auto [opposite, end] = unanswered.equal_range({edge.target, edge.source});
    if (may_pair && opposite != end) {
      edges[opposite->second] = one_for_both(edges[opposite->second], &edge);
      unanswered.erase(opposite);
      continue;
    }
    if (may_pair) unanswered.insert({{edge.source, edge.target}, edges.size()});
    edges.push_back(&edge);
  }
  return edges;
}

Address address_in(const GraphValues& values, const std::string& prefix) {
  return {Guid{values.number(prefix + "port_guid").value_or(0)},
          values.number(prefix + "lid", kMaxUnicastLid).value_or(0),
          values.number(prefix + "lmc", kMaxLmc).value_or(0)};
}

class GraphDrafter {
 public:
  GraphDrafter(const PlainGraph& graph, Warnings& warnings) : graph_(graph), warnings_(warnings) {}

  FabricBuilder draft(std::optional<std::size_t> hosts_per_switch) && {
    builder_.capture = capture_of(graph_);
    add_nodes();
    const std::vector<Cable> cables = find_cables();
    for (const Cable& cable : cables) {
      for (const DraftPort end : cable.ends) claim(end);
    }
    add_hosts(hosts_per_switch);
    const bool has_states = std::ranges::any_of(cables, &Cable::is_inactive);
    for (const Cable& cable : cables) connect(cable, has_states);
    if (builder_.cables.empty() && !graph_.attributes.contains("ibweave_format"))
      throw InputError(graph_.origin, "the graph has no cables", "give it edges, or hosts with --hosts-per-switch");
    warn_of_the_unused();
    return std::move(builder_);
  }

 private:
  struct Cable {
    std::array<DraftPort, 2> ends;  // a port is "none" until it has a number
    const PlainGraph::Edge* edge = nullptr;
    bool is_inactive = false;
  };

  [[nodiscard]] bool is_switch(DraftId id) const { return builder_.nodes[id].node.kind == NodeKind::kSwitch; }

  void add_nodes() {
    std::vector<std::pair<std::string, const PlainGraph::Node*>> sorted;
    sorted.reserve(graph_.nodes.size());
    for (const PlainGraph::Node& node : graph_.nodes) {
      check_description(node.id, node.origin);
      sorted.emplace_back(natural_order_key(node.id) + '\0' + node.id, &node);
    }
    std::ranges::sort(sorted);
    for (const auto& [key, node] : sorted) add_node(*node);
  }

  void add_node(const PlainGraph::Node& given) {
    const GraphValues values(given.attributes, "node " + excerpt(given.id), given.origin);
    const DraftId id = add({.kind = kind_in(values),
                            .guid = guid_of_graph_node(given, values),
                            .system_guid = Guid{values.number("system_guid").value_or(0)},
                            .port_count = values.number("ports", kMaxPorts).value_or(0),
                            .description = description_in(given, values),
                            .vendor_id = static_cast<std::uint32_t>(values.number("vendor_id", UINT32_MAX).value_or(0)),
                            .device_id = static_cast<std::uint32_t>(values.number("device_id", UINT32_MAX).value_or(0)),
                            .enhanced_port0 = values.number("enhanced_port0", 1) == 1},
                           given.origin);
    if (!ids_.emplace(given.id, id).second)
      throw InputError(given.origin, fmt::format("two nodes have the id {}", excerpt(given.id)), "give each its own");
    if (values.number("aggregation_node", 1) == 1) builder_.nodes[id].is_aggregation_node = true;
    if (is_switch(id)) builder_.set_address({id, kManagementPort}, address_in(values, ""), given.origin);
    const std::size_t hosts = values.number("hosts", kMaxPorts).value_or(0);
    if (hosts > 0 && !is_switch(id)) values.fail("hosts", "only a switch has hosts");
    if (hosts > 0) hosts_.emplace_back(id, hosts);
    has_hosts_ = has_hosts_ || hosts > 0 || builder_.nodes[id].node.kind == NodeKind::kCa;
  }

  /// An adapter's GUID leaves room for those of its ports.
  DraftId add(Node node, const Location& origin) {
    if (node.guid == Guid{}) {
      const bool for_switch = node.kind == NodeKind::kSwitch;
      node.guid =
          Guid{for_switch ? kFirstGraphSwitch + made_up_switches_++ : kFirstGraphAdapter + 256 * made_up_adapters_++};
      builder_.capture.made_up_guids =
          std::max(builder_.capture.made_up_guids, for_switch ? MadeUpGuids::kAll : MadeUpGuids::kOfAdapters);
    }
    taken_.add({});
    return builder_.add_node(std::move(node), origin);
  }

  [[nodiscard]] Cable cable_of(const PlainGraph::Edge& edge) const {
    const GraphValues values = values_of(edge);
    const auto node_called = [&](const std::string& id) {
      if (const auto found = ids_.find(id); found != ids_.end()) return found->second;
      throw InputError(edge.origin, fmt::format("an edge leads to {}, which is no node", excerpt(id)), "add the node");
    };
    const auto port_in = [&](std::string_view key) {
      const std::optional number = values.number(key, kMaxPorts);
      if (number == 0) values.fail(key, "ports are numbered from 1");
      return number ? PortNumber(*number) : PortNumber();
    };
    DraftId source = node_called(edge.source);
    DraftId target = node_called(edge.target);
    if (values.number("source_guid") == raw(builder_.nodes[target].node.guid)) std::swap(source, target);
    return {{{{source, port_in("source_port")}, {target, port_in("target_port")}}},
            &edge,
            values.number("inactive", 1) == 1};
  }

  /// In the order in which they get their ports: those of hosts first, and then by the nodes that they join.
  [[nodiscard]] std::vector<Cable> find_cables() const {
    std::vector<Cable> cables;
    for (const PlainGraph::Edge* edge : undirected_edges(graph_)) cables.push_back(cable_of(*edge));
    std::ranges::stable_sort(cables, {}, [&](const Cable& cable) {
      const auto [low, high] = std::minmax(cable.ends[0].node, cable.ends[1].node);
      return std::tuple(is_switch(low) && is_switch(high), low, high);
    });
    return cables;
  }

  void claim(DraftPort port) {
    if (!port.number.valid()) return;
    taken_[port.node].set(port.number.index());
    std::size_t& count = builder_.nodes[port.node].node.port_count;
    count = std::max(count, port.number.index());
  }

  DraftPort free_port(DraftId id) {
    std::size_t number = 1;
    while (number <= kMaxPorts && taken_[id][number]) ++number;
    if (number > kMaxPorts) {
      throw InputError(
          builder_.nodes[id].origin,
          fmt::format("{} would need more than {} ports", excerpt(builder_.nodes[id].node.description), kMaxPorts),
          "give it fewer edges or hosts");
    }
    claim({id, PortNumber(number)});
    return {id, PortNumber(number)};
  }

  void add_hosts(std::optional<std::size_t> hosts_per_switch) {
    if (has_hosts_ && hosts_per_switch)
      warnings_.add(graph_.origin, "--hosts-per-switch has no effect: the graph gives its hosts");
    if (!has_hosts_ && !hosts_per_switch)
      warnings_.add(graph_.origin, "the graph has no hosts; --hosts-per-switch adds some");
    for (const DraftId id : builder_.nodes.ids()) {
      if (!has_hosts_ && is_switch(id)) hosts_.emplace_back(id, hosts_per_switch.value_or(0));
    }
    std::size_t serial = 0;
    for (const auto& [home, count] : hosts_) {
      const Location origin = builder_.nodes[home].origin;
      for (std::size_t i = 0; i < count; ++i) {
        const DraftId host = add({.description = fmt::format("node{:05} HCA-1", serial++)}, origin);
        const DraftPort port = free_port(host);
        builder_.connect(free_port(home), port, {}, origin);
        builder_.set_address(port, {}, origin);
      }
    }
  }

  void connect(Cable cable, bool has_states) {
    const GraphValues values = values_of(*cable.edge);
    const Location& origin = cable.edge->origin;
    for (std::size_t i = 0; i < 2; ++i) {
      const std::string prefix = i == 0 ? "source_" : "target_";
      DraftPort& end = cable.ends.at(i);
      if (!end.number.valid()) end = free_port(end.node);
      if (!is_switch(end.node)) builder_.set_address(end, address_in(values, prefix), origin);
      if (const std::string_view label = values.text(prefix + "label"); !label.empty())
        builder_.set_label(end, unescape_bytes(label));
    }
    Link link = values.link("link");
    link.data_lanes = static_cast<std::uint8_t>(values.number("lanes", kMaxDataLanes).value_or(0));
    if (link.data_lanes != kMaxDataLanes && (link.data_lanes & (link.data_lanes - 1)) != 0)
      values.fail("lanes", "give 1, 2, 4, 8 or 15");
    const LinkState state = cable.is_inactive ? LinkState::kInactive : LinkState::kActive;
    builder_.connect(cable.ends[0], cable.ends[1], link, origin, has_states ? state : LinkState::kNotGiven);
    if (values.text("possible_link").empty()) return;
    builder_.capture.headroom.push_back(
        {{builder_.nodes[cable.ends[0].node].node.guid, cable.ends[0].number}, values.link("possible_link")});
  }

  void warn_of_the_unused() {
    for (const DraftId id : builder_.nodes.ids()) {
      const FabricBuilder::DraftNode& draft = builder_.nodes[id];
      if (!is_switch(id) && taken_[id].none())
        warnings_.add(draft.origin, excerpt(draft.node.description) + " has no edge, so it is no part of the subnet");
    }
    std::set<std::string_view> known = {"id", "key", "label", "name", "description"};
    for (const GraphKey& key : kGraphKeys) known.insert(key.name);
    for (const PlainGraph::Edge& edge : graph_.edges) {
      for (const auto& [key, value] : edge.attributes) {
        if (!known.insert(key).second) continue;
        warnings_.add(edge.origin, fmt::format("ignored the edges' {}: an edge is one cable, and `link` gives its rate",
                                               excerpt(key)));
      }
    }
  }

  const PlainGraph& graph_;
  Warnings& warnings_;
  FabricBuilder builder_;
  std::unordered_map<std::string_view, DraftId> ids_;
  IdVector<DraftId, std::bitset<kMaxPorts + 1>> taken_;
  std::vector<std::pair<DraftId, std::size_t>> hosts_;  // that are yet to be added
  bool has_hosts_ = false;
  std::uint64_t made_up_switches_ = 0;
  std::uint64_t made_up_adapters_ = 0;
};

}  // namespace

FabricBuilder draft_graph(const PlainGraph& graph, std::optional<std::size_t> hosts_per_switch, Warnings& warnings) {
  return GraphDrafter(graph, warnings).draft(hosts_per_switch);
}

}  // namespace ibweave::formats
