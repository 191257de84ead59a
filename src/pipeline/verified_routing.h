#pragma once

#include <utility>

#include "tables/routing.h"
#include "verify/verify.h"

namespace ibweave::pipeline {

/// A routing together with the verifier's judgement of it. There is no other way to make one, and only one can be
/// published.
class VerifiedRouting {
 public:
  /// `promise` is the traffic that the engine claims to carry safely.
  VerifiedRouting(const Fabric& fabric, Routing routing, verify::Traffic promise, const verify::VerifyOptions& options)
      : routing_(std::move(routing)), verification_(verify::verify(fabric, routing_, options)), promise_(promise) {}

  [[nodiscard]] const Routing& routing() const { return routing_; }
  [[nodiscard]] const verify::Verification& verification() const { return verification_; }
  [[nodiscard]] verify::Traffic promise() const { return promise_; }
  [[nodiscard]] verify::Verdict verdict() const { return verification_.verdict(promise_); }

 private:
  Routing routing_;
  verify::Verification verification_;
  verify::Traffic promise_;
};

}  // namespace ibweave::pipeline
