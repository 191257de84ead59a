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

std::string_view without_remark(std::string_view line) {
  bool is_quoted = false;
  for (std::size_t i = 1; i < line.size(); ++i) {
    is_quoted = is_quoted != (line[i - 1] == '"');
    if (!is_quoted && line[i] == '#' && (line[i - 1] == ' ' || line[i - 1] == '\t')) return trim(line.substr(0, i));
  }
  return line;
}

/// Not a rate in the wrong column, half a tuple, a prompt, or the start of a tool's message.
bool is_switch_name(const std::string& name) {
  const auto is_balanced = [&](char open, char close) {
    return std::ranges::count(name, open) == std::ranges::count(name, close);
  };
  return !name.empty() && name.size() <= kMaxDescriptionBytes && name.find('"') == std::string::npos &&
         !name.ends_with(':') && is_balanced('(', ')') && is_balanced('[', ']') && !parse_link(name);
}

std::optional<PlainGraph::Edge> edge_of_fields(std::vector<std::string> fields) {
  if (fields.size() != 2 && fields.size() != 3) return std::nullopt;
  for (std::string& field : fields) field = unquoted_field(trim(field));
  if (!is_switch_name(fields[0]) || !is_switch_name(fields[1])) return std::nullopt;
  PlainGraph::Edge edge{fields[0], fields[1]};
  if (fields.size() == 2) return edge;
  const bool is_heading = is_heading_word(fields[0]) && fields[2].find_first_of("0123456789") == std::string::npos;
  if (parse_link(fields[2])) {
    edge.attributes["link"] = fields[2];
  } else if (is_weight(fields[2]) || is_heading) {
    edge.attributes["weight"] = "";
  } else {
    return std::nullopt;
  }
  return edge;
}

/// NetworkX puts a dictionary or a weight after the names.
std::optional<PlainGraph::Edge> edge_in(std::string_view line) {
  const std::string_view dictionary = line.ends_with('}') ? line.substr(std::min(line.find('{'), line.size())) : "";
  line = trim(line.substr(0, line.size() - dictionary.size()));
  line = line.substr(0, line.find_last_not_of(",;") + 1);
  const bool has_empty_cell = line.find_first_of(",;") == 0 || line.find(",,") != std::string_view::npos ||
                              line.find(";;") != std::string_view::npos;
  if (has_empty_cell) return std::nullopt;
  const std::vector<std::string> cells = fields_of_row(line, ",;");
  std::optional edge = edge_of_fields(cells.size() > 1 ? cells : fields_of_row(line));
  if (!edge && cells.size() == 1) edge = edge_of_fields(fields_of_row(line, "\t"));  // names with blanks
  if (edge && !dictionary.empty() && dictionary != "{}") edge->attributes["dictionary"] = "";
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
  const std::string_view line = without_remark(scanner.line());
  // KONECT's comments, and a spreadsheet's empty rows and its hint at the separator.
  if (line.starts_with('%') || line.find_first_not_of(",;") == std::string_view::npos || line.starts_with("sep="))
    return;
  std::optional edge = edge_in(line);
  ++(edge ? cable_lines_ : other_lines_);
  if (first_error_) return;
  if (!edge) {
    first_error_.emplace(
        scanner.location(), fmt::format("expected two switch names in {}", excerpt(scanner.line())),
        "give no other column but a rate, and put double quotes around a name with a blank, comma or semicolon");
    return;
  }
  graph_.origin = {scanner.name()};
  edge->origin = scanner.location();
  graph_.edges.push_back(std::move(*edge));
}

bool EdgeList::repeats_a_name() const {
  std::set<std::string_view> names;
  for (const PlainGraph::Edge& edge : graph_.edges) names.insert({edge.source, edge.target});
  return names.size() < 2 * graph_.edges.size();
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
