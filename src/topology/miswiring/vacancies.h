// The free ports of a tree's switches that look as if a cable belongs there, and which way it would lead.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "support/votes.h"
#include "topology/miswiring.h"

namespace ibweave::topology {

enum class Facing : std::uint8_t { kUp, kDown, kElsewhere, kFree };

struct Vacancy {
  PortId port;
  /// It lies below a used port. Otherwise it may be spare, though the switch has fewer cables than its peers.
  bool is_gap = false;
};

class Vacancies {
 public:
  /// `gaps` are the missing cables, each of which accounts for a vacancy at either end.
  Vacancies(const SwitchGraph& graph, const Tiers& tiers, std::span<const CableGap> gaps);

  /// By rising port.
  [[nodiscard]] const std::vector<Vacancy>& at(Vertex v, Facing way) const { return side(v, way).vacancies; }
  /// How many of those no missing cable accounts for.
  [[nodiscard]] std::size_t unexplained(Vertex v, Facing way) const;
  void fill(Vertex v, Facing way, PortId port);

  /// Whether there is a free port above the last used one.
  [[nodiscard]] bool has_room(Vertex v) const { return has_room_[v]; }
  /// What the switches of the level are meant to have, if they have any. A dead switch may leave most of them short.
  [[nodiscard]] std::size_t usual_cables(std::size_t level, Facing way) const;
  [[nodiscard]] bool is_used_in_level(std::size_t level, PortNumber number) const {
    return levels_[level].uses[number.index()].total() > 0;
  }
  /// Whether the switches of a level use their ports alike, or in runs. If they do not, a gap means little.
  [[nodiscard]] bool is_orderly() const { return is_orderly_; }

 private:
  struct Side {
    std::vector<Vacancy> vacancies;
    std::size_t missing_cables = 0;
  };
  struct Level {
    std::vector<Votes<Facing>> uses = std::vector<Votes<Facing>>(kMaxPorts + 1);  // by port number
    std::array<Votes<std::size_t>, 2> cables;
  };

  [[nodiscard]] const Side& side(Vertex v, Facing way) const { return sides_[v][static_cast<std::size_t>(way)]; }
  Side& side(Vertex v, Facing way) { return sides_[v][static_cast<std::size_t>(way)]; }
  [[nodiscard]] std::vector<Facing> uses_of(Vertex v) const;
  [[nodiscard]] Facing usual_use(Vertex v, std::size_t number) const;
  [[nodiscard]] Facing facing_of_gap(Vertex v, std::span<const Facing> uses, std::size_t number) const;
  [[nodiscard]] bool lacks_cables(Vertex v, std::span<const Facing> uses, Facing way, std::size_t more) const;
  std::vector<std::vector<Facing>> survey(std::size_t level);
  void find_at(Vertex v, std::span<const Facing> uses);

  const SwitchGraph& graph_;
  const Tiers& tiers_;
  std::vector<Level> levels_;
  IdVector<Vertex, std::array<Side, 2>> sides_;
  IdVector<Vertex, bool> has_room_;
  bool is_orderly_ = true;
};

}  // namespace ibweave::topology
