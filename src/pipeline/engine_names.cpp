#include "pipeline/engine_names.h"

#include <algorithm>
#include <array>
#include <string>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave::pipeline {
namespace {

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

struct NvidiaEngine {
  std::string_view name;
  bool is_adaptive = false;
  std::string_view static_twin;
};

constexpr auto kNvidiaEngines = std::to_array<NvidiaEngine>({{"ar_updn", true, "updn"},
                                                             {"ar_ftree", true, "ftree"},
                                                             {"ar_dor", true, "dor"},
                                                             {"ar_minhop", true, "minhop"},
                                                             {"ar_torus", true},
                                                             {"dfp", true},
                                                             {"dfp2", true},
                                                             {"pqft"},
                                                             {"chain"},
                                                             {"kdor-hc"},
                                                             {"kdor-ghc"}});

std::string lack_of(const NvidiaEngine& engine) {
  return fmt::format("{} is {} engine of NVIDIA's subnet manager, which ibweave does not have", engine.name,
                     engine.is_adaptive ? "an adaptive routing" : "an");
}

std::string cure_for(const NvidiaEngine& engine) {
  return fmt::format(
      "`-R auto` gives safe static tables{}",
      engine.static_twin.empty() ? "" : fmt::format(", and `-R {}` is its static kin", engine.static_twin));
}

std::string cure_for_unknown_engine() {
  std::vector<std::string> names;
  for (const Engine& engine : engines::all_engines()) names.emplace_back(engine.name);
  return fmt::format("choose among {}, or list several with commas", join(names, ", "));
}

struct EngineList {
  std::vector<Engine> chain;
  std::vector<NvidiaEngine> passed_over;
  bool may_fall_back = true;
};

/// opensm.conf's list, with the stock engines in place of those that add groups to their tables.
std::string with_static_twins(std::string_view list, Warnings& warnings, const Location& where, bool& has_any) {
  std::vector<std::string> names;
  for (const std::string_view name : split(list, ", \t")) {
    const bool has_twin = name == "ar_updn" || name == "ar_ftree";
    names.emplace_back(has_twin ? std::ranges::find(kNvidiaEngines, name, &NvidiaEngine::name)->static_twin : name);
    if (!has_twin) continue;
    has_any = true;
    warnings.add(where, fmt::format("{} is an adaptive routing engine of NVIDIA's subnet manager. Only its static "
                                    "tables are modelled, as those of OpenSM's {}, and NVIDIA's may differ; `score "
                                    "--adaptive` models its groups",
                                    name, names.back()));
  }
  return has_any ? join(names, ",") : std::string(list);
}

EngineList parse_engine_list(std::string_view list, const Location& where) {
  const std::span all = engines::all_engines();
  EngineList parsed;
  for (const std::string_view name : split(list, ", \t")) {
    if (const auto* old = std::ranges::find(kReplacements, name, &Replacement::name); old != kReplacements.end()) {
      throw InputError(where, fmt::format("ibweave does not have OpenSM's {} engine", name), old->cure);
    }
    const auto engine = std::ranges::find(all, name, &Engine::name);
    const auto* foreign = std::ranges::find(kNvidiaEngines, name, &NvidiaEngine::name);
    if (name == "no_fallback") {
      parsed.may_fall_back = false;
    } else if (foreign != kNvidiaEngines.end()) {
      parsed.passed_over.push_back(*foreign);
    } else if (engine == all.end()) {
      throw InputError(where, fmt::format("there is no engine {}", excerpt(name)), cure_for_unknown_engine());
    } else if (std::ranges::count(parsed.chain, *engine) == 0) {
      parsed.chain.push_back(*engine);
    }
  }
  if (parsed.chain.empty() && parsed.passed_over.empty()) {
    throw InputError(where, fmt::format("{} names no engine", excerpt(list)), cure_for_unknown_engine());
  }
  return parsed;
}

std::vector<Engine> chain_of(const EngineList& parsed, Warnings& warnings, const Location& where) {
  if (parsed.chain.empty()) throw InputError(where, lack_of(parsed.passed_over[0]), cure_for(parsed.passed_over[0]));
  for (const NvidiaEngine& engine : parsed.passed_over) warnings.add(where, lack_of(engine) + "; passing over it");
  return parsed.chain;
}

}  // namespace

std::vector<Engine> parse_engine_chain(std::string_view list, Warnings& warnings, const Location& where) {
  return chain_of(parse_engine_list(list, where), warnings, where);
}

std::vector<Engine> parse_conf_engine_chain(std::string_view list, Warnings& warnings, const Location& where) {
  bool has_twins = false;
  std::string names = with_static_twins(list, warnings, where, has_twins);
  if (has_twins && parse_engine_list(names, where).may_fall_back) names += ",minhop";
  EngineList parsed = parse_engine_list(names, where);
  if (!parsed.chain.empty() || !parsed.may_fall_back) return chain_of(parsed, warnings, where);
  parsed.chain = parse_engine_list("minhop", where).chain;
  std::vector<Engine> chain = chain_of(parsed, warnings, where);
  warnings.add(
      where,
      "no engine is left, which to OpenSM means minhop, so these are not the tables of NVIDIA's subnet manager; " +
          cure_for(parsed.passed_over[0]));
  return chain;
}

}  // namespace ibweave::pipeline
