// The kinds of fabric that `gen` makes, and their options.
#pragma once

#include <span>

#include "api/gen.h"
#include "flags/flags.h"

namespace ibweave::flags {

using MakeBlueprint = std::function<generate::Blueprint(std::uint64_t seed)>;

struct Family {
  const char* name;
  const char* summary;
  const char* example;  ///< what follows the name
  MakeBlueprint (*declare)(Flags& kind);
};

std::span<const Family> families();

struct GenArguments {
  MakeBlueprint make;
  std::size_t seed = 1;
  std::string link = "4xEDR";
  bool in_order = false;
  generate::GenerateOptions options;

  [[nodiscard]] Fabric generate() const;
};

/// The family's own options, then those that every kind takes.
const GenArguments& declare_family(Flags& kind, const Family& family);

}  // namespace ibweave::flags
