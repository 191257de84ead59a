#include "api/designs.h"

namespace ibweave::api {

Designs::Designs(std::optional<ScoreRequest> request, const Context& context) : request_(std::move(request)) {
  if (!request_) return;
  RoutingOptions& routing = request_->routing;
  if (routing.engines.empty() && (!request_->adaptive || routing != RoutingOptions()))
    routing.engines = {engines::auto_engine()};
  settle(*request_, context);
}

Fabric Designs::load(const FabricSource& source, const Context& context) const {
  return load_fabric(source, context, request_ ? Planes::kRefused : Planes::kHandled);
}

void Designs::add(const std::string& name, Fabric fabric, const Context& context) {
  if (request_) fabric = with_lmc(std::move(fabric), request_->routing, context);
  const InfoResult summary = info(fabric, context);
  Design design{name, summary.size, summary.islands};
  design.json = joined({{"name", name}}, to_json(summary));
  if (request_) {
    const Context naming{context.control,
                         [&](std::string_view message) { context.warn(name + ": " + std::string(message)); }};
    ScoreResult scored = score(fabric, *request_, naming);
    design.json.update(to_json(scored));
    design.routings = std::move(scored.routings);
    design.refusals = std::move(scored.refusals);
  }
  fabrics.push_back(std::move(design));
}

std::vector<std::string> Designs::routing_names() const {
  std::vector<std::string> names;
  if (!request_) return names;
  for (const engines::Engine& engine : request_->routing.engines) names.emplace_back(engine.name);
  if (request_->adaptive) names.emplace_back("adaptive");
  return names;
}

bool Designs::any_is_refused() const {
  return std::ranges::any_of(fabrics, [](const Design& one) { return one.routings.empty() && !one.refusals.empty(); });
}

Json to_json(const Designs& designs) {
  return {{"fabrics", json_list(designs.fabrics, [](const Design& one) { return one.json; })}};
}

}  // namespace ibweave::api
