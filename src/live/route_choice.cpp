#include "live/route_choice.h"

#include <stdexcept>
#include <utility>

namespace ibweave::live {
namespace {

using engines::Renewal;

class Chooser {
 public:
  Chooser(const Fabric& fabric, Wish wish) : fabric_(fabric), wish_(std::move(wish)) {}

  RouteChoice choose() && {
    const bool may_choose = !wish_.is_blind || wish_.allow_drops || wish_.in_force == nullptr;
    if (may_choose && is_good(wish_.request.previous, wish_.request.repair.renewal)) return std::move(choice_);
    const std::optional<Routing> wished = may_choose ? std::optional(routing()) : std::nullopt;
    choice_.is_as_wished = false;
    wish_.request.repair.lane_limit = wish_.lanes_on_offer;
    if (may_choose && (goes_nearly_all_the_way() || is_good(wish_.in_force, Renewal::kLocal)))
      return std::move(choice_);
    if (wish_.avoided) {
      wish_.request.auto_options.avoid = *wish_.avoided;
      choice_.avoids_as_wished = false;
    }
    is_good(wish_.in_force, Renewal::kNone);
    choice_.is_as_wished = wished == routing();
    return std::move(choice_);
  }

 private:
  [[nodiscard]] const Routing& routing() const { return choice_.result.verified.value().routing(); }

  bool is_good(const Routing* previous, Renewal renewal) {
    wish_.request.previous = previous;
    wish_.request.repair.renewal = renewal;
    choice_.result = pipeline::route(fabric_, wish_.request);
    const std::optional<pipeline::VerifiedRouting>& verified = choice_.result.verified;
    if (!verified || verified->verdict() != verify::Verdict::kSafe)
      throw std::runtime_error("the verifier rejected the new tables");
    if (wish_.held == nullptr) return true;
    const pipeline::Update& update = choice_.update.emplace(plan_update(fabric_, *wish_.held, *verified));
    // Tables with a loop are worse than any way out of them.
    return update.is_hitless() || update.old_has_loop || wish_.allow_drops;
  }

  /// Mostly a few entries are stuck, and the way up to them gains nearly all.
  bool goes_nearly_all_the_way() {
    if (!choice_.update || wish_.avoided) return false;
    const std::optional<Routing> nearly = before_pause(*wish_.held, routing(), *choice_.update);
    return nearly && is_good(&*nearly, Renewal::kNone);
  }

  const Fabric& fabric_;
  Wish wish_;
  RouteChoice choice_;
};

}  // namespace

RouteChoice choose_routing(const Fabric& fabric, Wish wish) { return Chooser(fabric, std::move(wish)).choose(); }

}  // namespace ibweave::live
