#include "api/sets.h"

#include <charconv>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/config/traffic_file.h"
#include "support/text.h"

namespace ibweave::api {
namespace {

template <class Resolve>
std::vector<EndpointId> members_of(const std::string& set, Resolve resolve) {
  std::vector<EndpointId> members;
  std::set<EndpointId> seen;
  for_each_list(set, [&](std::string_view list, const Location& where) {
    for (const EndpointId id : resolve(list, where)) {
      if (seen.insert(id).second) members.push_back(id);
    }
  });
  return members;
}

}  // namespace

void for_each_list(const std::string& set, const formats::HostListVisitor& visit) {
  if (!set.starts_with('@')) return visit(set, {});
  formats::LineScanner scanner(set.substr(1));
  formats::read_host_lists(scanner, visit);
}

std::vector<EndpointId> endpoints_of(const NameIndex& names, const std::string& set) {
  return members_of(set, [&](std::string_view list, const Location& where) { return names.endpoints(list, where); });
}

std::vector<EndpointId> endpoints_in_turn(const NameIndex& names, const std::string& set) {
  std::vector<EndpointId> members;
  for_each_list(set, [&](std::string_view list, const Location& where) {
    for (const std::string& name : names.names_in(list, where)) {
      std::ranges::copy(names.endpoints(name, where), std::back_inserter(members));
      if (members.size() > kMaxNamesInFile) throw InputError(where, "the set has too many members", "list fewer");
    }
  });
  return members;
}

std::vector<EndpointId> hosts_of(const Fabric& fabric, const std::string& set) {
  if (set.empty()) return {};
  const NameIndex names(fabric);
  return members_of(set, [&](std::string_view list, const Location& where) { return names.hosts(list, where); });
}

ExpectedHosts expected_hosts_of(const Fabric& fabric, const std::string& set) {
  const NameIndex names(fabric);
  ExpectedHosts hosts;
  hosts.present = members_of(set, [&](std::string_view list, const Location& where) {
    std::vector<EndpointId> found;
    for (std::string& name : names.names_in(list, where)) {
      if (names.is_absent(name)) {
        hosts.absent.push_back(std::move(name));
      } else {
        std::ranges::copy(names.hosts(name, where), std::back_inserter(found));
      }
    }
    return found;
  });
  return hosts;
}

TrafficMatrix load_traffic(const Fabric& fabric, const TrafficSource& source) {
  if (source.given) return *source.given;
  if (source.path.empty()) return {};
  const NameIndex names(fabric);
  formats::LineScanner scanner(source.path);
  return formats::read_traffic(scanner, [&](const std::string& set, const Location& row) {
    return members_of(set, [&](std::string_view list, const Location& where) {
      return names.hosts(list, set.starts_with('@') ? where : row);
    });
  });
}

TrafficMatrix traffic_of_weights(std::span<const EndpointId> hosts, std::span<const double> weights) {
  if (weights.size() != hosts.size() * hosts.size()) {
    throw InputError(fmt::format("the traffic matrix does not fit {}", counted(hosts.size(), "host")),
                     "give a row and a column for each");
  }
  TrafficMatrix traffic;
  for (std::size_t from = 0; from < hosts.size(); ++from) {
    std::map<double, std::vector<EndpointId>> receivers;
    for (std::size_t to = 0; to < hosts.size(); ++to) {
      const double weight = weights[from * hosts.size() + to];
      if (!(weight >= 0 && weight <= kMostTrafficWeight))
        throw InputError(fmt::format("{} in row {}, column {} is no weight", weight, from, to),
                         "give a number from 0 to 1e30");
      if (weight > 0 && from != to) receivers[weight].push_back(hosts[to]);
    }
    for (auto& [weight, to] : receivers) traffic.push_back({{hosts[from]}, std::move(to), weight});
  }
  if (traffic.empty()) throw InputError("no host in the matrix sends anything to another", "give some weight above 0");
  return traffic;
}

Equipment equipment_of(const NameIndex& names, const std::vector<std::string>& sets) {
  Equipment equipment;
  for (const std::string& set : sets) {
    for_each_list(set,
                  [&](std::string_view list, const Location& where) { names.add_equipment(list, equipment, where); });
  }
  return equipment;
}

Fabric without(const Fabric& fabric, const Equipment& failed, const Context& context) {
  return context.with_warnings([&](Warnings& warnings) { return to_builder(fabric, failed).build(warnings); });
}

CountOrShare parse_count_or_share(std::string_view option, std::string_view text) {
  if (const std::optional count = parse_unsigned(text)) return {.count = *count};
  double percent = 0;
  const char* const last = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
  const auto [end, error] = std::from_chars(text.data(), last, percent);
  if (error == std::errc() && end == last && text.ends_with('%') && percent >= 0 && percent <= 100)
    return {.percent = percent};
  throw InputError(fmt::format("{}: {} is neither a count nor a share", option, excerpt(text)),
                   "write it like 12 or 2.5%, with a share from 0 to 100");
}

}  // namespace ibweave::api
