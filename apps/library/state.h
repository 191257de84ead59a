// What the public library's opaque types hold, and how its functions run.
#pragma once

#include <utility>

#include "api/counters.h"
#include "api/route.h"
#include "support/parallel.h"
#include "support/text.h"
// Last, since it gives some of their names a second meaning.
#include "ibweave/ibweave.h"

namespace ibweave {
inline namespace v1 {

struct Fabric::State {
  fabric::Fabric fabric;
  std::vector<std::string> warnings;
  api::CaptureFile file;
};

struct Tables::State {
  Fabric fabric;
  std::optional<Routing> as_read;
  pipeline::RouteResult result;  ///< has no routing if they were read
  std::vector<std::string> notes;
  formats::RoutingPaths paths;  ///< if they were read
  std::vector<std::string> files;

  [[nodiscard]] const Routing& routing() const {
    return result.verified ? result.verified->routing() : as_read.value();
  }
};

struct Options::State {
  api::RouteRequest request;
  std::size_t threads = 0;
  std::vector<std::string> engine_notes;
  bool allow_drops = false;
  std::function<bool(std::string_view, std::size_t, std::size_t)> progress;
};

struct Access {
  template <class Public>
  using StateOf = typename Public::State;
  using ResultState = Result::State;

  template <class Public>
  static Public make(StateOf<Public> state) {
    return Public(std::make_shared<const StateOf<Public>>(std::move(state)));
  }
  template <class Public>
  static const auto& state(const Public& object) {
    return *object.state_;
  }
};

inline const fabric::Fabric& inside(const Fabric& fabric) { return Access::state(fabric).fabric; }

/// Runs `work` on the threads allowed, and lets only the public exceptions out.
template <class Work>
auto guarded(const Options& options, Work work) {
  try {
    std::optional<decltype(work())> result;
    run_with_threads(Access::state(options).threads, [&] { result.emplace(work()); });
    return std::move(result).value();
  } catch (const InputError& error) {
    throw BadInput(printable(error.what()));
  } catch (const Cancelled& error) {
    throw Stopped(error.what());
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(printable(error.what()));
  }
}

inline Control control_of(const Options& options) {
  const auto& report = Access::state(options).progress;
  if (!report) return {};
  return {.progress = [report](std::string_view stage, std::size_t done, std::size_t total) {
    if (!report(stage, done, total)) throw Cancelled();
  }};
}

inline api::Context collecting(std::vector<std::string>& warnings, const Options& options = Options()) {
  return {control_of(options), [&warnings](std::string_view message) { warnings.emplace_back(message); }};
}

inline Safety safety_of(verify::Verdict verdict) {
  if (verdict == verify::Verdict::kSafe) return Safety::kSafe;
  return verdict == verify::Verdict::kUnsafe ? Safety::kUnsafe : Safety::kUnproven;
}

}  // namespace v1
}  // namespace ibweave
