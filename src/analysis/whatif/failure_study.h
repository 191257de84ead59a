// What a fabric and its routes would be like after a failure.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/score/pairing_ledger.h"
#include "engines/repair/survey.h"
#include "fabric/builder.h"
#include "pipeline/route.h"
#include "verify/standing_proof.h"

namespace ibweave::analysis {

/// `ebb` and `max_routes` are as score_tables() has them, for the hosts that are left.
struct Impact {
  std::size_t hosts_lost = 0;
  std::optional<verify::Verdict> verdict;  ///< none if every engine refuses; the figures below are then 0
  double ebb = 0;
  std::uint64_t max_routes = 0;
  std::uint64_t changed = 0;  ///< see count_changed_entries
};

/// One failure in full.
struct Aftermath {
  Impact impact;
  std::vector<EndpointId> lost_hosts;  ///< of the whole fabric
  std::optional<Fabric> remains;       ///< none if nothing does
  pipeline::RouteResult result;        ///< on the remains
};

class FailureStudy {
 public:
  /// `request` says how the remains are routed, starting from `before`. The fabric and the routing must outlive this.
  FailureStudy(const Fabric& fabric, const Routing& before, pipeline::RouteRequest request);

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  [[nodiscard]] const Routing& routing() const { return before_; }
  /// Without any failure. The caller knows the verdict, which is that of the tables as they were given.
  [[nodiscard]] Impact baseline(verify::Verdict verdict) const;

  /// A host is lost if it is gone, or cut off from most of those that it could reach. May be called from several
  /// threads.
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

  [[nodiscard]] std::vector<EndpointId> hosts_lost_in(const Fabric& remains) const;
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
