// Several fabrics side by side, so that designs can be compared.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/info.h"
#include "api/score.h"

namespace ibweave::api {

/// What is kept of a fabric, so that only one need be in memory.
struct Design {
  std::string name;
  Size size;
  std::vector<Island> islands;
  std::vector<ScoredRouting> routings;
  std::vector<pipeline::EngineRefusal> refusals;
  Json json;
};

class Designs {
 public:
  /// Without a request, the fabrics are only counted. One without engines takes auto, unless it asks for the model of
  /// adaptive routing.
  explicit Designs(std::optional<ScoreRequest> request, const Context& context = {});

  [[nodiscard]] Fabric load(const FabricSource& source, const Context& context = {}) const;
  void add(const std::string& name, Fabric fabric, const Context& context = {});

  /// Those that were asked for, whether refused or not.
  [[nodiscard]] std::vector<std::string> routing_names() const;
  /// Whether some fabric has no routing at all.
  [[nodiscard]] bool any_is_refused() const;
  [[nodiscard]] bool has_traffic() const { return request_ && !request_->traffic.empty(); }

  std::vector<Design> fabrics;

 private:
  std::optional<ScoreRequest> request_;
};

Json to_json(const Designs& designs);

}  // namespace ibweave::api
