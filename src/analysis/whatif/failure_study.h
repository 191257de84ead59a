// What a fabric and its routes would be like after a failure.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/score/pairing_ledger.h"
#include "analysis/whatif/aftermath.h"
#include "engines/repair/survey.h"
#include "verify/standing_proof.h"

namespace ibweave::analysis {

class FailureStudy {
 public:
  /// `request` says how the remains are routed, starting from `before`. The fabric and the routing must outlive this.
  FailureStudy(const Fabric& fabric, const Routing& before, pipeline::RouteRequest request);

  /// Makes each later failure of cables quicker, and changes no result.
  void prepare_for_many_cables();

  /// Without any failure. The caller knows the verdict, which is that of the tables as they were given.
  [[nodiscard]] Impact baseline(verify::Verdict verdict) const;

  /// May be called from several threads.
  [[nodiscard]] Aftermath examine(const Equipment& failed) const;
  /// From the tables that the switches hold to those after the failure. None if there are none.
  [[nodiscard]] std::optional<verify::Transition> transition(const Routing& installed, const Aftermath& after) const;

 private:
  /// What is kept from failure to failure, if the routes arrive and the fabric is one island.
  struct Kept {
    Kept(const Fabric& fabric, Routing carried)
        : routing(std::move(carried)), survey(fabric, routing.tables), proof(fabric, routing) {}

    Routing routing;
    engines::Survey survey;
    verify::StandingProof proof;
  };

  /// Nothing unless only cables between switches fail, and the fabric holds together.
  [[nodiscard]] std::optional<Fabric> remains_with_same_ids(const Equipment& failed) const;
  void route_remains(Aftermath& after, const Kept* kept) const;

  const Fabric& fabric_;
  const Routing& before_;
  pipeline::RouteRequest request_;
  PairingLedger ledger_;
  std::optional<Kept> kept_;
};

}  // namespace ibweave::analysis
