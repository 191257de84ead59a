#include "pipeline/engine_names.h"

#include <algorithm>
#include <array>
#include <string>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave {
namespace {

constexpr std::array<Engine, 7> kEngines = {{{},
                                             {"minhop", ClassicEngine::kMinhop},
                                             {"dor", ClassicEngine::kDor},
                                             {"updn", ClassicEngine::kUpdn},
                                             {"dnup", ClassicEngine::kDnup},
                                             {"ftree", ClassicEngine::kFtree},
                                             {"lash", ClassicEngine::kLash}}};

struct Replacement {
  std::string_view name;
  std::string_view cure;
};

constexpr std::array<Replacement, 5> kReplacements = {{
    {"sssp", "`ibweave route FABRIC -R auto` replaces it, and is free of credit loops"},
    {"dfsssp", "`ibweave route FABRIC -R auto --lanes 8` replaces it; without --lanes, auto is safe in one lane"},
    {"nue", "`ibweave route FABRIC -R auto --lanes N` replaces it, where N is nue_max_num_vls"},
    {"torus-2QoS", "`ibweave route FABRIC -R auto --lanes 2` replaces it, and needs no torus-2QoS.conf"},
    {"file", "`ibweave check FABRIC TABLES` judges the tables that it would load"},
}};

std::string cure_for_unknown_engine() {
  std::vector<std::string> names;
  names.reserve(kEngines.size());
  for (const Engine& engine : kEngines) names.emplace_back(engine.name);
  return fmt::format("choose among {}, or list several with commas", join(names, ", "));
}

}  // namespace

std::span<const Engine> all_engines() { return kEngines; }

std::vector<Engine> parse_engine_chain(std::string_view list, const Location& where) {
  std::vector<Engine> chain;
  for (const std::string_view name : split(list, ", \t")) {
    if (name == "no_fallback") continue;
    if (const auto* old = std::ranges::find(kReplacements, name, &Replacement::name); old != kReplacements.end()) {
      throw InputError(where, fmt::format("ibweave does not have OpenSM's {} engine", name), old->cure);
    }
    const auto* engine = std::ranges::find(kEngines, name, &Engine::name);
    if (engine == kEngines.end()) {
      throw InputError(where, fmt::format("there is no engine {}", excerpt(name)), cure_for_unknown_engine());
    }
    if (std::ranges::count(chain, *engine) == 0) chain.push_back(*engine);
  }
  if (chain.empty())
    throw InputError(where, fmt::format("{} names no engine", excerpt(list)), cure_for_unknown_engine());
  return chain;
}

}  // namespace ibweave
