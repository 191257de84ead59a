#include "formats/graph/graph_values.h"

#include <type_traits>

#include <fmt/core.h>

#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

/// Calls `visit(name, member, its highest value)`.
void for_each_capture_fact(auto& capture, auto visit) {
  visit("link_states", capture.link_states, LinkStates::kNoneActive);
  visit("made_up_guids", capture.made_up_guids, MadeUpGuids::kAll);
  visit("has_counters", capture.has_counters, true);
  visit("adaptive_routing", capture.adaptive_routing, AdaptiveRouting::kCutOff);
  visit("adaptive_sls", capture.adaptive_traffic.sls, UINT16_MAX);
  visit("hashed_sls", capture.adaptive_traffic.hashed_sls, UINT16_MAX);
  visit("adaptive_rc", capture.adaptive_traffic.has_rc, true);
  visit("silent_links", capture.silent_links, SIZE_MAX);
  visit("cut_would_show", capture.cut_would_show, true);
  visit("ends_oddly", capture.ends_oddly, true);
}

}  // namespace

std::string_view GraphValues::text(std::string_view key) const {
  const auto found = attributes_.find(key);
  return found == attributes_.end() ? std::string_view() : trim(found->second);
}

std::optional<std::uint64_t> GraphValues::number(std::string_view key, std::uint64_t most) const {
  std::string_view digits = text(key);
  if (digits.empty() || lower_case(digits) == "nan") return std::nullopt;  // igraph and pandas fill gaps with NaN
  if (most == 1 && (lower_case(digits) == "true" || lower_case(digits) == "false"))
    return lower_case(digits) == "true" ? 1 : 0;
  if (digits.ends_with(".0")) digits.remove_suffix(2);
  const std::optional value = parse_hex_or_decimal(digits);
  if (value && *value <= most) return value;
  fail(key, most == UINT64_MAX ? "write it like 0x0002c90300001234" : fmt::format("give 0 to {}", most));
}

Link GraphValues::link(std::string_view key) const {
  if (text(key).empty()) return {};
  if (const std::optional link = parse_link(text(key))) return *link;
  fail(key, "write it like 4xHDR");
}

void GraphValues::fail(std::string_view key, std::string_view cure) const {
  throw InputError(origin_, fmt::format("{} cannot have {} as its {}", owner_, excerpt(text(key)), key), cure);
}

std::string escape_bytes(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_outer_blank = text[i] == ' ' && (i == 0 || i + 1 == text.size());  // XML tools trim those
    escaped += text[i] == '\\' || text[i] == '\t' || is_outer_blank ? fmt::format("\\x{:02x}", int{text[i]})
                                                                    : std::string(1, text[i]);
  }
  return printable(escaped);
}

std::string unescape_bytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const bool is_escape = text.starts_with("\\x") && text.size() >= 4;
    const std::optional code = is_escape ? parse_unsigned(text.substr(2, 2), 16) : std::nullopt;
    bytes += code ? static_cast<char>(*code) : text[0];
    text.remove_prefix(code ? 4 : 1);
  }
  return bytes;
}

std::string description_of_name(std::string_view name, Guid guid) {
  const std::string suffix = " " + to_string(guid);
  if (name == to_string(guid)) return "";
  return std::string(name.ends_with(suffix) ? name.substr(0, name.size() - suffix.size()) : name);
}

void add_capture(const Capture& capture, Attributes& attributes) {
  std::vector<std::string> facts;
  for_each_capture_fact(capture, [&](std::string_view name, auto value, auto /*most*/) {
    facts.push_back(fmt::format("{}={}", name, static_cast<std::uint64_t>(value)));
  });
  attributes["ibweave_format"] = std::to_string(kGraphFormat);
  attributes["ibweave_capture"] = join(facts, " ");
  if (!capture.gaps.empty()) attributes["ibweave_gaps"] = join(capture.gaps, "\n");
}

Capture capture_of(const PlainGraph& graph) {
  const GraphValues values(graph.attributes, "the graph", graph.origin);
  if (values.number("ibweave_format", UINT32_MAX) > kGraphFormat) values.fail("ibweave_format", "use a newer ibweave");
  Attributes facts;
  for (const std::string_view fact : split(values.text("ibweave_capture"), " \t\n"))
    facts.emplace(fact.substr(0, fact.find('=')), fact.substr(fact.find('=') + 1));
  Capture capture;
  for_each_capture_fact(capture, [&]<class Value>(std::string_view name, Value& value, auto most) {
    const GraphValues given(facts, "the graph's ibweave_capture", graph.origin);
    if (const std::optional number = given.number(name, static_cast<std::uint64_t>(most)))
      value = static_cast<Value>(*number);
  });
  for (const std::string_view gap : split(values.text("ibweave_gaps"), "\n")) capture.gaps.push_back(printable(gap));
  return capture;
}

}  // namespace ibweave::formats
