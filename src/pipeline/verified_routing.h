#pragma once

#include <utility>

#include "tables/routing.h"
#include "verify/verify.h"

namespace ibweave {

/// A routing together with the verifier's judgement of it. There is no other way to make one, and only one can be
/// published.
class VerifiedRouting {
 public:
  /// `promise` is the traffic that the engine claims to carry safely.
  VerifiedRouting(const Fabric& fabric, Routing routing, Traffic promise, const VerifyOptions& options)
      : routing_(std::move(routing)), verification_(verify(fabric, routing_, options)), promise_(promise) {}

  [[nodiscard]] const Routing& routing() const { return routing_; }
  [[nodiscard]] const Verification& verification() const { return verification_; }
  [[nodiscard]] Traffic promise() const { return promise_; }
  [[nodiscard]] Verdict verdict() const { return verification_.verdict(promise_); }

 private:
  Routing routing_;
  Verification verification_;
  Traffic promise_;
};

}  // namespace ibweave
