// The lines of Slurm's topology.conf and topology.yaml. All names are plain, in the sense of is_plain_name().
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/export/exports.h"

namespace ibweave::formats {

class SlurmWriter {
 public:
  SlurmWriter(SlurmSyntax syntax, const TextSink& out) : is_yaml_(syntax == SlurmSyntax::kYaml), out_(out) {}

  /// `items` is what YAML calls the plugin's list.
  void start(std::string_view plugin, std::string_view items) const;
  void comment(std::string_view text) const;
  void leaf(std::string_view name, std::string_view nodes) const;
  void parent(std::string_view name, std::string_view switches) const;
  void block(std::string_view name, std::string_view nodes) const;
  /// After the blocks.
  void block_sizes(const std::vector<std::string>& sizes) const;

 private:
  void yaml_item(std::string_view kind, std::string_view name, std::string_view key, std::string_view list) const;

  bool is_yaml_;
  const TextSink& out_;
};

}  // namespace ibweave::formats
