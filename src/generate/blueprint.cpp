#include "generate/blueprint.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave::generate {
namespace {

[[noreturn]] void throw_too_many_nodes() {
  throw InputError("this fabric would have more nodes than a subnet has LIDs (49,151)", "choose smaller sizes");
}

}  // namespace

DraftId Blueprint::add(Role role, std::string description) {
  if (parts_.size() == kMaxUnicastLid) throw_too_many_nodes();
  return parts_.add({role, std::move(description)});
}

DraftId Blueprint::add_host(DraftId home, std::string_view prefix) {
  const DraftId host = add(Role::kHost, fmt::format("{}{:05} HCA-1", prefix, host_count_++));
  connect(home, host);
  return host;
}

void Blueprint::add_hosts(DraftId home, std::size_t count, std::string_view prefix) {
  for (std::size_t i = 0; i < count; ++i) add_host(home, prefix);
}

void Blueprint::connect(DraftId near, DraftId far) {
  connect_ports(near, parts_[near].highest_port + 1, far, parts_[far].highest_port + (near == far ? 2 : 1));
}

void Blueprint::connect_ports(DraftId near, std::size_t near_port, DraftId far, std::size_t far_port) {
  cables_.push_back({claim(near, near_port), claim(far, far_port)});
}

DraftPort Blueprint::claim(DraftId id, std::size_t port) {
  Part& part = parts_[id];
  if (port > kMaxPorts) {
    throw InputError(fmt::format("{} would need more than {} ports", excerpt(part.description), kMaxPorts),
                     "give each switch fewer hosts or cables");
  }
  part.highest_port = std::max(part.highest_port, port);
  return {id, PortNumber(port)};
}

DraftId Blueprint::find(std::string_view name) const {
  for (const DraftId id : parts_.ids()) {
    const std::string_view description = parts_[id].description;
    if (description == name || description.substr(0, description.find(' ')) == name) return id;
  }
  throw InputError(fmt::format("no node is called {}", excerpt(name)), "check the name");
}

std::vector<DraftId> Blueprint::all(Role role) const {
  std::vector<DraftId> ids = parts_.ids().to_vector();
  std::erase_if(ids, [&](DraftId id) { return parts_[id].role != role; });
  return ids;
}

std::size_t node_count(const std::vector<std::size_t>& factors) {
  std::size_t product = 1;
  for (const std::size_t factor : factors) {
    if (factor == 0) throw InputError("a size is 0", "give sizes of 1 or more");
    if (factor > kMaxUnicastLid / product) throw_too_many_nodes();
    product *= factor;
  }
  return product;
}

}  // namespace ibweave::generate
