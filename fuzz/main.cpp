// libFuzzer's entry point. scripts/fuzz names the target and the folder of make-seeds in the environment.
#include <cstdint>
#include <cstdlib>

#include "targets.h"

namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr) throw std::runtime_error(fmt::format("{} is not set; use scripts/fuzz", name));
  return value;
}

const ibweave::fuzz::Target& chosen_target() {
  for (const ibweave::fuzz::Target& target : ibweave::fuzz::kTargets) {
    if (target.name == variable("FUZZ_TARGET")) return target;
  }
  throw std::runtime_error("targets.h has no such FUZZ_TARGET");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ibweave::fuzz::Target& target = chosen_target();
  static const ibweave::fuzz::Setting setting(variable("FUZZ_FOLDER"));
  ibweave::fuzz::read_checked(target, setting, std::string(data, data + size));
  return 0;
}
