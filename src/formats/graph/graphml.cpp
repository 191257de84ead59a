#include "formats/graph/graphml.h"

#include <algorithm>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

class GraphmlReader {
 public:
  explicit GraphmlReader(LineScanner& scanner) : file_(scanner.name()) {
    std::size_t marks = 0;
    while (scanner.next()) {
      if (line_starts_.empty()) first_line_ = scanner.location().line;
      line_starts_.push_back(text_.size());
      text_.append(scanner.raw_line()).push_back('\n');
      marks += 1 + static_cast<std::size_t>(std::ranges::count_if(scanner.line(), is_xml_mark));
      if (text_.size() > kMaxGraphmlBytes || marks > kMaxXmlMarks)
        scanner.fail("the GraphML is too large", "leave out the attributes that are not needed");
    }
  }

  PlainGraph read() && {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed =
        document.load_buffer_inplace(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) {
      throw InputError(place_of(parsed.offset),
                       fmt::format("the XML is damaged or cut short ({})", parsed.description()),
                       "save or copy it again");
    }
    const pugi::xml_node root = document.child("graphml");
    const pugi::xml_node top = root.child("graph");
    if (!top) fail(root, "the GraphML has no graph", "give a file with a <graph>");
    for (const pugi::xml_node other : {top.next_sibling("graph"), root.next_sibling("graphml")}) {
      if (!other.empty()) fail(other, "the file has several graphs", "give each a file of its own");
    }
    for (const pugi::xml_node key : root.children("key")) add_key(key);
    PlainGraph graph{attributes_of(top), {file_}};
    for (const pugi::xml_node child : top) add_child(child, graph);
    return graph;
  }

 private:
  [[nodiscard]] Location place_of(std::ptrdiff_t offset) const {
    const auto after =
        std::ranges::upper_bound(line_starts_, static_cast<std::size_t>(std::max<std::ptrdiff_t>(offset, 0)));
    return {file_, first_line_ + static_cast<std::size_t>(after - line_starts_.begin()) - 1};
  }

  [[noreturn]] void fail(pugi::xml_node at, std::string_view cause, std::string_view cure) const {
    throw InputError(place_of(at.offset_debug()), cause, cure);
  }

  [[nodiscard]] std::string required(pugi::xml_node element, const char* name) const {
    const pugi::xml_attribute attribute = element.attribute(name);
    if (!attribute) fail(element, fmt::format("this {} has no {}", element.name(), name), "give it one");
    return attribute.value();
  }

  /// yEd's keys for its drawings have no name.
  void add_key(pugi::xml_node key) {
    const std::string id = required(key, "id");
    const std::string name =
        key.attribute("attr.name").as_string(key.attribute("yfiles.type").empty() ? id.c_str() : "");
    names_[id] = name;
    const std::string_view value = key.child_value("default");
    // Each default is copied to every element, so only those with a meaning are kept.
    if (value.empty() || (name != "type" && std::ranges::count(kGraphKeys, name, &GraphKey::name) == 0)) return;
    check_description(value, place_of(key.offset_debug()));
    const std::string_view owner = key.attribute("for").as_string("all");
    for (const char* kind : {"node", "edge", "graph"}) {
      if (owner == kind || owner == "all") defaults_[kind][name] = value;
    }
  }

  Attributes attributes_of(pugi::xml_node element) {
    Attributes attributes = defaults_[element.name()];
    for (const pugi::xml_node data : element.children("data")) {
      const std::string key = required(data, "key");
      const auto found = names_.find(key);
      const std::string& name = found == names_.end() ? key : found->second;
      if (!name.empty()) attributes[name] = data.text().get();
    }
    for (const auto& [name, value] : attributes) kept_bytes_ += name.size() + value.size();
    if (kept_bytes_ > kMaxGraphmlBytes)
      fail(element, "the attributes are too large", "leave out those that are not needed");
    return attributes;
  }

  void add_child(pugi::xml_node child, PlainGraph& graph) {
    const std::string_view tag = child.name();
    const Location origin = place_of(child.offset_debug());
    if (tag == "hyperedge") fail(child, "a hyperedge is no cable", "give an edge for each cable");
    if (!child.child("graph").empty()) fail(child, "the graph is nested", "ungroup its nodes");
    if (tag == "node") {
      check_node_total(graph.nodes.size() + 1, origin);
      graph.nodes.push_back({required(child, "id"), attributes_of(child), origin});
    } else if (tag == "edge") {
      check_port_total(2 * graph.edges.size(), origin);
      const bool by_default = std::string_view(child.parent().attribute("edgedefault").value()) == "directed";
      graph.edges.push_back({required(child, "source"), required(child, "target"), attributes_of(child), origin,
                             child.attribute("directed").as_bool(by_default)});
    }
  }

  std::string_view file_;
  std::string text_;
  std::vector<std::size_t> line_starts_;
  std::size_t first_line_ = 1;
  std::map<std::string, std::string> names_;  // by a key's id
  std::map<std::string, Attributes> defaults_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace

bool opens_graphml(std::string_view line, std::string_view following) {
  const auto has_root = [](std::string_view text) { return text.find("<graphml") != std::string_view::npos; };
  return line.starts_with('<') && (has_root(line) || has_root(following.substr(0, 4096)));
}

PlainGraph read_graphml(LineScanner& scanner) { return GraphmlReader(scanner).read(); }

}  // namespace ibweave::formats
