// The engines by name, as -R and opensm.conf spell them.
#pragma once

#include <string_view>
#include <vector>

#include "engines/registry.h"
#include "support/error.h"

namespace ibweave::pipeline {

using engines::Engine;

/// The engines of a list such as "ftree,updn". OpenSM's `no_fallback` may be among them, and changes nothing.
/// Throws InputError, quoting `where`, for a name that is unknown or whose work auto does.
/// The engines of NVIDIA's subnet manager are passed over with a warning, as OpenSM passes over names that it lacks;
/// it is an error if they leave nothing.
std::vector<Engine> parse_engine_chain(std::string_view list, Warnings& warnings, const Location& where = {});

/// The same for opensm.conf's routing_engine. There ar_updn and ar_ftree stand for updn and ftree. minhop takes over
/// if those refuse or nothing is left, unless `no_fallback` forbids it.
std::vector<Engine> parse_conf_engine_chain(std::string_view list, Warnings& warnings, const Location& where);

}  // namespace ibweave::pipeline
