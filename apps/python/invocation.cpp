#include "python/invocation.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

namespace ibweave::python {

std::optional<std::vector<std::string>> Invocation::take_values(const std::string& names) {
  for (const std::string_view name : split(names, ",")) {
    std::string key = lower_case(name.substr(name.find_first_not_of('-')));
    std::ranges::replace(key, '-', '_');
    if (auto found = unread_.extract(key)) return std::move(found.mapped());
  }
  return std::nullopt;
}

void Invocation::flag(const std::string& names, bool& target, const std::string& /*help*/) {
  const std::optional values = take_values(names);
  if (values && !values->empty()) throw flags::BadValue(names + ": give True or False");
  target = target || values.has_value();
}

void Invocation::add(const Option& option, const flags::Take& take) {
  const std::optional values = take_values(option.names);
  if (!values) return;
  if (values->empty() || (option.arity == Arity::kOne && values->size() > 1))
    throw flags::BadValue(fmt::format("{}: give one {}", option.names, option.value));
  std::ranges::for_each(*values, take);
}

void Invocation::positional(const std::string& name, std::string& target, const std::string& /*help*/) {
  target = take(name);
  if (target.empty()) target = take("argument");  // whose name depends on the kind of fabric
  if (target.empty()) throw flags::BadValue(name + " is required");
}

std::string Invocation::take(const std::string& key) {
  std::string text;
  add({key, "value"}, [&](const std::string& value) { text = value; });
  return text;
}

void Invocation::refuse_the_rest() const {
  if (!unread_.empty()) throw flags::BadValue("unexpected argument " + excerpt(unread_.begin()->first));
}

void Invocation::adopt(const api::RoutingOptions& options) {
  if (!options.lmc) return;
  const HeldFabric& held = *held_fabric();
  adopted_ = std::make_shared<const HeldFabric>(
      HeldFabric{api::with_lmc(held.fabric, options, context_), held.source, held.file});
}

const Routing& Invocation::routing(std::size_t index, bool with_groups) {
  const HeldTables& held = held_tables(index);
  const bool is_of_another = held.of != held_fabric();
  const Routing* routing = &held.routing();
  if (!with_groups && !routing->groups.empty())
    routing = &adapted_.emplace_back(api::without_groups(*routing, held.far_file));
  return is_of_another ? adapted_.emplace_back(api::applied_to(held.of->fabric, *routing, fabric(), context_))
                       : *routing;
}

api::TableSources Invocation::all_routings(verify::Assumed assumed) {
  api::TableSources sources;
  for (std::size_t i = 0; i < call_.tables.size(); ++i)
    sources.given.push_back({call_.tables[i].first, &routing(i, !assumed.is_static)});
  return sources;
}

void Invocation::add_traffic(api::TrafficSource& traffic) const {
  if (call_.data.size() < sizeof(double)) return;
  std::vector<double> weights(call_.data.size() / sizeof(double));
  std::memcpy(weights.data(), call_.data.data(), weights.size() * sizeof(double));
  traffic.given = std::make_shared<const TrafficMatrix>(api::traffic_of_weights(hosts_by_name(fabric()), weights));
}

Answer answer(const Call& call, const api::Context& context) try {
  Invocation invocation(call, context);
  std::optional<std::size_t> threads;
  declare_threads(invocation, threads);
  for (const std::span entries : {fabric_entries(), table_entries(), command_entries()}) {
    const auto found = std::ranges::find(entries, call.command, &Entry::command);
    if (found == entries.end()) continue;
    Answer result;
    run_with_threads(
        threads.value_or(0), [&] { result = found->run(invocation); }, context.control.stop);
    return result;
  }
  throw std::logic_error("there is no such command");
} catch (const flags::BadValue& error) {
  throw InputError(error.what(),
                   fmt::format("see `ibweave {} --help`", call.command.substr(0, call.command.find('.'))));
}

}  // namespace ibweave::python
