// The public library's score, lint, trace and update.
#include "api/lint.h"
#include "api/score.h"
#include "api/trace.h"
#include "api/update.h"
// Last, since it gives some of their names a second meaning.
#include "library/state.h"

namespace ibweave {
inline namespace v1 {

/// Each kind of result fills in its own part.
struct Result::State {
  std::string json;
  std::vector<std::string> warnings;
  Safety safety = Safety::kUnproven;
  analysis::Score score;
  std::vector<Finding> findings;
  std::vector<Hop> hops;
  bool is_hitless = false;
  std::size_t stages = 0;
  std::vector<std::string> folders;
};

namespace {

/// `work(state, context)` returns the command's JSON.
template <class Public, class Work>
Public result_of(const Options& options, Work work) {
  return guarded(options, [&] {
    Access::ResultState state;
    state.json = api::dump(work(state, collecting(state.warnings, options)));
    return Access::make<Public>(std::move(state));
  });
}

Routing static_routing(const Tables& tables) {
  return api::without_groups(Access::state(tables).routing(), Access::state(tables).paths.far);
}

const Routing& routing_to_follow(const Tables& tables, const Options& options, std::optional<Routing>& storage) {
  const Routing& routing = Access::state(tables).routing();
  const bool drops_groups = Access::state(options).request.assumed.is_static && !routing.groups.empty();
  return drops_groups ? storage.emplace(static_routing(tables)) : routing;
}

Severity severity_of(lint::Severity severity) {
  if (severity == lint::Severity::kError) return Severity::kError;
  return severity == lint::Severity::kWarning ? Severity::kWarning : Severity::kNote;
}

Lint lint_against(const Fabric& fabric, const fabric::Fabric* earlier, const Options& options) {
  return result_of<Lint>(options, [&](auto& state, const api::Context& context) {
    const api::LintResult found =
        api::lint(inside(fabric), {.against = earlier, .counters = {.capture = Access::state(fabric).file}}, context);
    for (const lint::LintFinding& finding : found.findings) {
      for (const lint::LintCase& one : finding.cases)
        state.findings.push_back(
            {std::string(key_of(finding.kind)), severity_of(finding.severity), one.message, one.fix});
    }
    return to_json(found);
  });
}

}  // namespace

Result::Result(std::shared_ptr<const State> state) : state_(std::move(state)) {}
const Result::State& Result::state() const { return *state_; }
const std::string& Result::json() const { return state_->json; }
const std::vector<std::string>& Result::warnings() const { return state_->warnings; }

double Score::ebb() const { return state().score.ebb.bandwidth; }
double Score::shift_bandwidth() const { return state().score.shift.bandwidth; }
double Score::max_routes() const { return state().score.max_routes; }
double Score::mean_hops() const { return state().score.mean_hops; }
const std::vector<Finding>& Lint::findings() const { return state().findings; }
Safety Trace::arrival() const { return state().safety; }
const std::vector<Hop>& Trace::hops() const { return state().hops; }
Safety Update::safety() const { return state().safety; }
bool Update::is_hitless() const { return state().is_hitless; }
std::size_t Update::stages() const { return state().stages; }
const std::vector<std::string>& Update::folders() const { return state().folders; }

Score score(const Tables& tables, const Options& options) {
  return result_of<Score>(options, [&](auto& state, const api::Context& context) {
    const auto& held = Access::state(tables);
    std::optional<Routing> storage;
    api::ScoreRequest request;
    request.tables.given = {
        {held.as_read ? held.paths.tables : held.result.engine, &routing_to_follow(tables, options, storage)}};
    const api::ScoreResult found = api::score(inside(held.fabric), request, context);
    state.score = found.routings.at(0).score;
    return to_json(found);
  });
}

Lint lint(const Fabric& fabric, const Options& options) { return lint_against(fabric, nullptr, options); }

Lint lint(const Fabric& fabric, const Fabric& earlier, const Options& options) {
  return lint_against(fabric, &inside(earlier), options);
}

Trace trace(const Tables& tables, std::string_view from, std::string_view to, const Options& options) {
  return result_of<Trace>(options, [&](auto& state, const api::Context& context) {
    const fabric::Fabric& fabric = inside(tables.fabric());
    std::optional<Routing> storage;
    const api::TraceResult found =
        api::trace(fabric, routing_to_follow(tables, options, storage), {std::string(from), std::string(to)}, context);
    state.safety = safety_of(found.verdict);
    for (const analysis::TracedLink& step : found.traces.at(0).links) {
      const Port& port = fabric.port(step.link);
      state.hops.push_back({raw(fabric.node(port.node).guid), static_cast<std::uint8_t>(port.number.index())});
    }
    return to_json(found);
  });
}

Update update(const Tables& old, const Tables& next, const std::filesystem::path& folder, const Options& options) {
  return result_of<Update>(options, [&](auto& state, const api::Context& context) {
    const fabric::Fabric& fabric = inside(next.fabric());
    for (const std::string& file : Access::state(old).files) api::refuse_to_replace(file, folder);
    Routing before = static_routing(old);
    if (&inside(old.fabric()) != &fabric) before = api::applied_to(inside(old.fabric()), before, fabric, context);
    const auto& given = Access::state(options);
    const api::UpdateResult found = api::update(fabric, std::move(before), static_routing(next),
                                                {given.request.assumed, folder, given.allow_drops}, context);
    state.safety = safety_of(found.verdict());
    state.is_hitless = found.is_hitless();
    state.stages = found.update ? found.update->stages.size() : 0;
    state.folders = found.folders;
    return to_json(found);
  });
}

}  // namespace v1
}  // namespace ibweave
