#include "formats/export/slurm_writer.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave::formats {
namespace {

/// In quotes where YAML would take it for a number, a truth value or nothing.
std::string yaml_string(std::string_view text) {
  const std::string lower = lower_case(text);
  const bool is_word = std::ranges::count(split("y n yes no on off true false null", " "), lower) > 0;
  return is_word || lower.front() < 'a' || lower.front() > 'z' ? fmt::format("\"{}\"", text) : std::string(text);
}

}  // namespace

void SlurmWriter::start(std::string_view plugin, std::string_view items) const {
  out_(is_yaml_ ? fmt::format("- topology: ib\n  cluster_default: true\n  {}:\n    {}:\n", plugin, items)
                : fmt::format("# For TopologyPlugin=topology/{}\n", plugin));
}

void SlurmWriter::comment(std::string_view text) const {
  out_(fmt::format("{}# {}\n", is_yaml_ ? "      " : "", text));
}

void SlurmWriter::leaf(std::string_view name, std::string_view nodes) const {
  is_yaml_ ? yaml_item("switch", name, "nodes", nodes) : out_(fmt::format("SwitchName={} Nodes={}\n", name, nodes));
}

void SlurmWriter::parent(std::string_view name, std::string_view switches) const {
  is_yaml_ ? yaml_item("switch", name, "children", switches)
           : out_(fmt::format("SwitchName={} Switches={}\n", name, switches));
}

void SlurmWriter::block(std::string_view name, std::string_view nodes) const {
  is_yaml_ ? yaml_item("block", name, "nodes", nodes) : out_(fmt::format("BlockName={} Nodes={}\n", name, nodes));
}

void SlurmWriter::block_sizes(const std::vector<std::string>& sizes) const {
  out_(is_yaml_ ? fmt::format("    block_sizes: [{}]\n", join(sizes, ", "))
                : fmt::format("BlockSizes={}\n", join(sizes, ",")));
}

void SlurmWriter::yaml_item(std::string_view kind, std::string_view name, std::string_view key,
                            std::string_view list) const {
  out_(fmt::format("      - {}: {}\n        {}: {}\n", kind, yaml_string(name), key, yaml_string(list)));
}

}  // namespace ibweave::formats
