// The public library's fabrics and tables: a thin skin over src/api.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "api/words.h"
#include "fabric/describe.h"
#include "tables/carry_over.h"
// Last, since it gives some of their names a second meaning.
#include "library/state.h"

namespace ibweave {
inline namespace v1 {

struct Report::State {
  verify::Verdict verdict = verify::Verdict::kUnproven;
  verify::TrafficReport traffic;
  std::size_t lanes = 1;
  std::vector<std::string> credit_loop;
  std::vector<std::string> open_questions;
  std::vector<std::string> assumptions;
};

namespace {

verify::VerifyOptions verify_options(const Options& options) {
  return {.assumed = Access::state(options).request.assumed, .control = control_of(options)};
}

Fabric read_source(const api::FabricSource& source) {
  return guarded(Options(), [&] {
    std::vector<std::string> warnings;
    fabric::Fabric fabric = api::load_fabric(source, collecting(warnings));
    return Access::make<Fabric>({std::move(fabric), std::move(warnings), api::CaptureFile(source.path)});
  });
}

Tables run_engines(const Fabric& fabric, const Routing* previous, const Options& options) {
  api::RouteRequest request = Access::state(options).request;
  request.previous = previous;
  request.with_transition = false;
  pipeline::RouteResult result = api::route(inside(fabric), request, {control_of(options)}).routed;
  const std::vector<std::string> refusals = api::describe_refusals(result);
  if (!result.verified) throw Refused(join(refusals, "; "));
  std::vector<std::string> notes = Access::state(options).engine_notes;
  notes.insert(notes.end(), refusals.begin(), refusals.end());
  for (const Note& note : result.notes) notes.push_back(note.text);
  return Access::make<Tables>({fabric, std::nullopt, std::move(result), std::move(notes)});
}

}  // namespace

std::string version() { return IBWEAVE_VERSION; }

Fabric::Fabric(std::shared_ptr<const State> state) : state_(std::move(state)) {}

std::vector<std::uint64_t> Fabric::switches() const {
  std::vector<std::uint64_t> guids;
  for (const SwitchId id : state_->fabric.switches()) guids.push_back(raw(state_->fabric.node(id).guid));
  return guids;
}

std::vector<std::uint64_t> Fabric::hosts() const {
  std::vector<std::uint64_t> guids;
  for (const EndpointId id : state_->fabric.hosts()) guids.push_back(raw(state_->fabric.endpoint(id).guid));
  std::ranges::sort(guids);
  return guids;
}

std::optional<std::uint16_t> Fabric::lid(std::uint64_t guid) const {
  const fabric::Fabric& fabric = state_->fabric;
  const SwitchId as_switch = fabric.as_switch(fabric.find_node(Guid{guid}));
  const EndpointId id = as_switch.valid() ? fabric::Fabric::endpoint_of(as_switch) : fabric.find_endpoint(Guid{guid});
  if (!id.valid()) return std::nullopt;
  return static_cast<std::uint16_t>(fabric.endpoint(id).lid.index());
}

const std::vector<std::string>& Fabric::warnings() const { return state_->warnings; }

Fabric Fabric::without(std::string_view parts) const {
  return guarded(Options(), [&] {
    std::vector<std::string> warnings;
    Equipment failed;
    NameIndex(state_->fabric).add_equipment(parts, failed);
    fabric::Fabric remains = api::without(state_->fabric, failed, collecting(warnings));
    return Access::make<Fabric>({std::move(remains), std::move(warnings), state_->file});
  });
}

Tables::Tables(std::shared_ptr<const State> state) : state_(std::move(state)) {}
const Fabric& Tables::fabric() const { return state_->fabric; }
const std::vector<std::string>& Tables::notes() const { return state_->notes; }
std::uint64_t Tables::changed() const { return state_->result.changed.value_or(0); }

std::optional<std::uint8_t> Tables::port(std::uint64_t switch_guid, std::uint16_t lid) const {
  const fabric::Fabric& fabric = inside(state_->fabric);
  const SwitchId id = fabric.as_switch(fabric.find_node(Guid{switch_guid}));
  const PortNumber entry =
      id.valid() && Lid(lid) <= fabric.top_lid() ? state_->routing().tables.port(id, Lid(lid)) : PortNumber();
  if (!entry.valid()) return std::nullopt;
  return static_cast<std::uint8_t>(entry.index());
}

Options::Options() : state_(std::make_shared<const State>()) {}
Options::Options(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Options Options::engine(std::string_view names) const {
  State state = *state_;
  state.engine_notes.clear();
  state.request.routing.engines =
      guarded(*this, [&] { return api::parse_engines(names, collecting(state.engine_notes)); });
  return Access::make<Options>(std::move(state));
}

Options Options::lanes(std::size_t most) const {
  if (most < 1 || most > kMaxDataLanes) throw BadInput(fmt::format("there cannot be {} lanes; allow 1 to 15", most));
  State state = *state_;
  state.request.routing.lanes = most;
  return Access::make<Options>(std::move(state));
}

Options Options::max_changes(std::uint64_t most) const {
  State state = *state_;
  state.request.routing.max_changes = most;
  return Access::make<Options>(std::move(state));
}

Options Options::threads(std::size_t most) const {
  State state = *state_;
  state.threads = most;
  return Access::make<Options>(std::move(state));
}

Options Options::assume(std::string_view what) const {
  return guarded(*this, [&] {
    State state = *state_;
    state.request.assumed.add(what);
    return Access::make<Options>(std::move(state));
  });
}

Options Options::allow_drops() const {
  State state = *state_;
  state.allow_drops = true;
  return Access::make<Options>(std::move(state));
}

Options Options::progress(std::function<bool(std::string_view, std::size_t, std::size_t)> report) const {
  State state = *state_;
  state.progress = std::move(report);
  return Access::make<Options>(std::move(state));
}

Report::Report(std::shared_ptr<const State> state) : state_(std::move(state)) {}
std::uint64_t Report::pairs() const { return state_->traffic.pairs; }
std::uint64_t Report::unreachable_pairs() const { return state_->traffic.unreachable_pairs; }
std::uint64_t Report::disconnected_pairs() const { return state_->traffic.disconnected_pairs; }
std::size_t Report::lanes() const { return state_->lanes; }
const std::vector<std::string>& Report::credit_loop() const { return state_->credit_loop; }
const std::vector<std::string>& Report::open_questions() const { return state_->open_questions; }
const std::vector<std::string>& Report::assumptions() const { return state_->assumptions; }

Safety Report::safety() const { return safety_of(state_->verdict); }

Fabric read_fabric(const std::filesystem::path& file) { return read_source({file.string()}); }

Fabric read_graph(const std::filesystem::path& file, std::size_t hosts_per_switch) {
  return read_source({.path = file.string(), .supplements = {.hosts_per_switch = hosts_per_switch}});
}

Tables read_tables(const Fabric& fabric, const std::filesystem::path& file_or_folder) {
  return guarded(Options(), [&] {
    std::vector<std::string> warnings;
    formats::LoadedRouting loaded = api::load_with_gaps(
        inside(fabric), {.tables = file_or_folder.string(), .with_groups = true}, collecting(warnings));
    api::warn_of_gaps(loaded, collecting(warnings));
    return Access::make<Tables>(
        {fabric, std::move(loaded.routing), {}, std::move(warnings), loaded.paths, api::files_of(loaded)});
  });
}

Tables route(const Fabric& fabric, const Options& options) {
  return guarded(options, [&] { return run_engines(fabric, nullptr, options); });
}

Tables repair(const Fabric& fabric, const Tables& old, const Options& options) {
  return guarded(options, [&] {
    const Routing previous = carry_over(inside(old.fabric()), Access::state(old).routing(), inside(fabric));
    return run_engines(fabric, &previous, options);
  });
}

Report check(const Tables& tables, Scope scope, const Options& options) {
  return guarded(options, [&] {
    const auto& state = Access::state(tables);
    const fabric::Fabric& fabric = inside(state.fabric);
    const verify::Verification found = state.result.verified
                                           ? state.result.verified->verification()
                                           : verify::verify(fabric, state.routing(), verify_options(options));
    const verify::Traffic traffic = scope == Scope::kHosts ? verify::Traffic::kBetweenHosts : verify::Traffic::kAll;
    std::vector<std::string> loop;
    for (const verify::LoopStep& step : found.of(traffic).credit_loop) loop.push_back(name_of_link(fabric, step.link));
    return Access::make<Report>({found.verdict(traffic), found.of(traffic), found.lanes, std::move(loop),
                                 found.premises.open_for(traffic), found.premises.assumptions});
  });
}

std::vector<std::string> write_tables(const Tables& tables, const std::filesystem::path& folder,
                                      const Options& options) {
  return guarded(options, [&] {
    const auto& state = Access::state(tables);
    const fabric::Fabric& fabric = inside(state.fabric);
    std::optional<pipeline::VerifiedRouting> verified_now;
    const pipeline::VerifiedRouting& verified =
        state.result.verified
            ? *state.result.verified
            : verified_now.emplace(fabric, state.routing(), verify::Traffic::kBetweenHosts, verify_options(options));
    if (verified.verdict() != verify::Verdict::kSafe)
      throw Refused(
          fmt::format("the tables are {}, so they were not written; check() says why", to_string(verified.verdict())));
    return pipeline::publish(fabric, verified, folder, {.control = control_of(options)}).files;
  });
}

}  // namespace v1
}  // namespace ibweave
