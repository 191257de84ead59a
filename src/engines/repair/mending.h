// Mends old tables, island by island. Routes that work stay, unless one must move to prevent a credit loop, or a cable
// has returned and stands idle. Pairs keep their SLs.
#pragma once

#include <deque>
#include <string>

#include "engines/repair/island_repair.h"

namespace ibweave::engines {

class Mending {
 public:
  /// Inspects the old tables. All arguments must outlive this.
  Mending(const Fabric& fabric, const Routing& previous, const AutoOptions& steering, const RepairOptions& options,
          const Control& control);
  Mending(const Mending&) = delete;
  Mending& operator=(const Mending&) = delete;
  ~Mending() = default;

  /// Empty if the old tables can be used.
  [[nodiscard]] std::string why_unusable() const;
  /// Those of the old tables.
  [[nodiscard]] std::size_t lanes() const;
  /// The entries for hosts that an even share would give all that has returned or joined.
  [[nodiscard]] std::uint64_t growth() const;

  /// The entries that lead nowhere, or are missing.
  [[nodiscard]] std::uint64_t dead_ends() const;

  /// Before run(): see with_detours().
  void leave_room_for(const ForwardingTables& other, Room room);
  /// Nothing if the pairs' SLs leave some of them without a safe route. Only once.
  std::optional<Solution> run();
  /// After run().
  [[nodiscard]] bool made_hot_spot() const { return std::ranges::any_of(islands_, &IslandRepair::made_hot_spot); }

 private:
  [[nodiscard]] std::uint64_t changed() const;
  [[nodiscard]] Notes notes_on(std::uint64_t forced) const;
  [[nodiscard]] std::vector<PortId> escape_forest() const;
  void rebalance();

  const Fabric& fabric_;
  const AutoOptions& steering_;
  const RepairOptions& options_;
  Solution solution_;
  OldRouting old_;
  NextHops hops_;
  std::deque<IslandRepair> islands_;
};

}  // namespace ibweave::engines
