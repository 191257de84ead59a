#include "formats/graph/edge_list.h"

#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/fields.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

bool is_weight(std::string_view text) {
  double weight = 0;
  return std::from_chars(text.begin(), text.end(), weight).ptr == text.end();
}

bool is_heading_word(std::string_view name) {
  constexpr std::array<std::string_view, 16> kWords = {"source", "target", "destination", "from",   "to",     "src",
                                                       "dst",    "dest",   "node1",       "node2",  "node_a", "node_b",
                                                       "u",      "v",      "switch1",     "switch2"};
  return std::ranges::count(kWords, lower_case(name)) > 0;
}

/// NetworkX puts a dictionary or a weight after the names.
std::optional<PlainGraph::Edge> edge_in(std::string_view line) {
  PlainGraph::Edge edge;
  line = trim(line.substr(0, line.find(" #")));
  if (const std::size_t open = line.find('{'); open != std::string_view::npos && line.ends_with('}')) {
    if (line.substr(open) != "{}") edge.attributes["dictionary"] = "";
    line = trim(line.substr(0, open));
  }
  std::vector<std::string> fields = fields_of_row(line, ",;\t");
  if (fields.size() < 2) fields = fields_of_row(line);
  for (std::string& field : fields) field = unquoted_field(trim(field));
  if (fields.size() == 3 && parse_link(fields[2])) {
    edge.attributes["link"] = fields[2];
  } else if (fields.size() == 3 && (is_weight(fields[2]) || is_heading_word(fields[0]))) {
    edge.attributes["weight"] = "";
  } else if (fields.size() != 2) {
    return std::nullopt;
  }
  const auto is_name = [](const std::string& name) {
    return !name.empty() && name.size() <= kMaxDescriptionBytes && name.find('"') == std::string::npos &&
           std::ranges::count(name, '(') == std::ranges::count(name, ')');
  };
  if (!is_name(fields[0]) || !is_name(fields[1])) return std::nullopt;
  edge.source = std::move(fields[0]);
  edge.target = std::move(fields[1]);
  return edge;
}

bool is_listed_from_both_ends(const std::vector<PlainGraph::Edge>& edges) {
  std::set<std::pair<std::string_view, std::string_view>> listed;
  for (const PlainGraph::Edge& edge : edges) listed.emplace(edge.source, edge.target);
  return std::ranges::all_of(listed, [&](const auto& ends) {
    return ends.first != ends.second && listed.contains({ends.second, ends.first});
  });
}

}  // namespace

void EdgeList::add(const LineScanner& scanner) {
  if (scanner.line().starts_with('%')) return;  // a comment, in KONECT's files
  std::optional edge = edge_in(scanner.line());
  ++(edge ? cable_lines_ : other_lines_);
  if (first_error_) return;
  if (!edge) {
    first_error_.emplace(scanner.location(), fmt::format("expected two switch names in {}", excerpt(scanner.line())),
                         "put blanks or a comma between them, and double quotes around a name that has either");
    return;
  }
  graph_.origin = {scanner.name()};
  edge->origin = scanner.location();
  graph_.edges.push_back(std::move(*edge));
}

/// Switches may be called u and v, but then they come up again.
void EdgeList::drop_heading() {
  const PlainGraph::Edge& first = graph_.edges.front();
  const auto shares_a_name = [&](const PlainGraph::Edge& edge) {
    return edge.source == first.source || edge.source == first.target || edge.target == first.source ||
           edge.target == first.target;
  };
  if (graph_.edges.size() > 1 && is_heading_word(first.source) && is_heading_word(first.target) &&
      std::ranges::count_if(graph_.edges, shares_a_name) == 1)
    graph_.edges.erase(graph_.edges.begin());
}

PlainGraph EdgeList::finish(Warnings& warnings) && {
  if (first_error_) throw InputError(*first_error_);
  drop_heading();
  std::map<std::string_view, std::size_t> degrees;
  for (const PlainGraph::Edge& edge : graph_.edges) {
    for (const std::string* name : {&edge.source, &edge.target}) {
      if (++degrees[*name] > 1) continue;
      check_node_total(degrees.size(), edge.origin);
      graph_.nodes.push_back({*name, {}, edge.origin});
    }
  }
  const PlainGraph::Edge& first = graph_.edges.front();
  if (graph_.edges.size() > 1 && degrees[first.source] == 1 && degrees[first.target] == 1)
    warnings.add(first.origin, "these two switches have no other cable; if the line is a heading, start it with #");
  if (is_listed_from_both_ends(graph_.edges))
    warnings.add(graph_.origin,
                 "every edge is listed in both directions, which makes two cables; list each cable once");
  graph_.attributes["ibweave_capture"] = "cut_would_show=0";
  return std::move(graph_);
}

}  // namespace ibweave::formats
