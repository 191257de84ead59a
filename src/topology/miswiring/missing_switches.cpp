#include "topology/missing_switches.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "fabric/chassis.h"
#include "topology/miswiring/vacancies.h"

namespace ibweave::topology {
namespace {

/// More adjacent switches than this are taken for room to grow.
constexpr std::size_t kMostAdjacent = 4;

/// The neighbours that some switches have on one side, with the number of cables to each.
struct Footprint {
  std::map<Vertex, std::size_t> cables;
  std::vector<Vertex> owners;
};

/// What a missing switch has left on one side.
struct Imprint {
  VacatedPorts vacated;
  std::size_t count = 1;
  Vertex fellow;
  bool has_gaps = false;   ///< and not just ports that may be spare
  PortNumber unused_port;  ///< set if it is on a port number that no switch of that level uses
};

/// Looks for the switches of `level` in the vacancies of the level above or below, which face `way`.
class ImprintSearch {
 public:
  ImprintSearch(const SwitchGraph& graph, const Tiers& tiers, Vacancies& vacancies, std::size_t level, Facing way)
      : graph_(graph),
        tiers_(tiers),
        vacancies_(vacancies),
        level_(level),
        way_(way),
        back_(way == Facing::kUp ? Facing::kDown : Facing::kUp),
        next_level_(way == Facing::kUp ? level - 1 : level + 1) {}

  void match_footprints(std::vector<Imprint>& found) {
    if (count_unexplained(next_level_, way_, false) == 0) return;
    for (const Footprint& footprint : footprints()) {
      const std::size_t earlier = found.size();
      while (fit_of(footprint) > 0) {
        const std::optional imprint = take(footprint);
        if (imprint && imprint->count <= kMostAdjacent) found.push_back(*imprint);
      }
      // Some sites use every other port.
      const std::size_t matches = found.size() - earlier;
      const std::size_t fellows =
          (way_ == Facing::kUp ? tiers_.above : tiers_.below)[footprint.cables.begin()->first].size();
      if (matches > 1 && matches * std::min<std::size_t>(matches, 4) > fellows) found.resize(earlier);
    }
  }

  /// For a loose stage, once all footprints have had their turn. Its upper switches are seldom full, so only
  /// their gaps count.
  void compare_counts(std::vector<Imprint>& found) const {
    if (!tiers_.stages[std::min(level_, next_level_)].is_loose || !vacancies_.is_orderly()) return;
    const std::size_t usual = vacancies_.usual_cables(level_, back_);
    const std::size_t here = count_unexplained(next_level_, way_, way_ == Facing::kDown);
    const std::size_t surplus = here - std::min(here, count_unexplained(level_, back_, back_ == Facing::kDown));
    if (surplus < 3 || 3 * surplus < usual || 2 * surplus > 5 * usual) return;
    Imprint& imprint = found.emplace_back();
    imprint.count = std::max<std::size_t>(1, (surplus + usual / 2) / usual);
    imprint.vacated.cables = surplus;
    std::size_t gaps = 0;
    for (const Vertex v : tiers_.members[next_level_]) {
      if (vacancies_.unexplained(v, way_) == 0) continue;
      for (const Vacancy& vacancy : vacancies_.at(v, way_)) {
        if (vacancy.is_gap || way_ == Facing::kUp) imprint.vacated.ports.push_back(vacancy.port);
        gaps += vacancy.is_gap ? 1 : 0;
      }
    }
    imprint.has_gaps = 2 * gaps >= imprint.vacated.ports.size();
  }

 private:
  [[nodiscard]] PortNumber number_of(const Vacancy& vacancy) const { return graph_.fabric().port(vacancy.port).number; }

  [[nodiscard]] std::size_t count_unexplained(std::size_t level, Facing way, bool only_gaps) const {
    std::size_t count = 0;
    for (const Vertex v : tiers_.members[level]) {
      const auto gaps = static_cast<std::size_t>(std::ranges::count_if(vacancies_.at(v, way), &Vacancy::is_gap));
      const std::size_t explained = vacancies_.at(v, way).size() - vacancies_.unexplained(v, way);
      count += only_gaps ? gaps - std::min(gaps, explained) : vacancies_.unexplained(v, way);
    }
    return count;
  }

  /// Those that fit, the best first. A switch with few cables has another job, and would fit by chance.
  [[nodiscard]] std::vector<Footprint> footprints() const {
    std::map<std::map<Vertex, std::size_t>, std::vector<Vertex>> owners;
    for (const Vertex v : tiers_.members[level_]) {
      std::map<Vertex, std::size_t> cables;
      std::size_t total = 0;
      for (const Channel c : graph_.out(v)) {
        if (tiers_.level(graph_.to(c)) != next_level_ || tiers_.levels.is_on_the_side[graph_.to(c)]) continue;
        ++cables[graph_.to(c)];
        ++total;
      }
      if (cables.size() > 1 && 2 * total > vacancies_.usual_cables(level_, back_)) owners[cables].push_back(v);
    }
    std::vector<Footprint> all;
    for (auto& [cables, switches] : owners) {
      if (Footprint one{cables, std::move(switches)}; fit_of(one) > 0) all.push_back(std::move(one));
    }
    std::ranges::stable_sort(all, std::greater(),
                             [&](const Footprint& one) { return std::pair(fit_of(one), one.owners.size()); });
    return all;
  }

  /// The cables for which there are vacancies, less those for which there are none; 0 if it does not fit.
  [[nodiscard]] std::size_t fit_of(const Footprint& footprint) const {
    std::size_t vacant = 0;
    std::size_t lacking = 0;
    std::size_t without_room = 0;
    std::size_t switches = 0;
    for (const auto& [v, cables] : footprint.cables) {
      const std::size_t here = std::min(cables, vacancies_.unexplained(v, way_));
      vacant += here;
      switches += here > 0 ? 1 : 0;
      lacking += cables - here;
      // Where a gap lies between cables up and cables down, it may have been taken for the wrong one.
      without_room += vacancies_.has_room(v) || !vacancies_.at(v, back_).empty() ? 0 : cables - here;
    }
    return switches > 1 && vacant > lacking && 8 * without_room <= vacant ? vacant - lacking : 0;
  }

  /// The vacancies at `v`, the likeliest first: those with a number that is vacant at most of the others.
  [[nodiscard]] std::vector<Vacancy> ranked_vacancies(Vertex v, const Votes<PortNumber>& numbers) const {
    std::vector<Vacancy> own = vacancies_.at(v, way_);
    std::ranges::stable_sort(own, std::greater(), [&](const Vacancy& one) { return numbers.count(number_of(one)); });
    own.resize(vacancies_.unexplained(v, way_));
    return own;
  }

  /// How many switches would fill the run of ports that starts at the likeliest vacancy, at the median neighbour.
  [[nodiscard]] std::size_t count_adjacent(const Footprint& footprint, const Votes<PortNumber>& numbers) const {
    std::vector<std::size_t> counts;
    for (const auto& [v, cables] : footprint.cables) {
      const std::vector<Vacancy> own = ranked_vacancies(v, numbers);
      if (own.empty()) continue;
      const auto is_vacant = [&, neighbour = v](PortId port) {
        return std::ranges::count(vacancies_.at(neighbour, way_), port, &Vacancy::port) > 0;
      };
      PortId first = own.front().port;
      while (is_vacant(PortId(first.index() - 1))) first = PortId(first.index() - 1);
      std::size_t run = 1;
      while (is_vacant(first + run)) ++run;
      counts.push_back(run / cables);
    }
    std::ranges::sort(counts);
    return std::max<std::size_t>(1, counts[counts.size() / 2]);
  }

  /// Fills the vacancies that the footprint fits. Nothing if that may be chance.
  std::optional<Imprint> take(const Footprint& footprint) {
    constexpr std::size_t kFewestAlike = 4;
    Votes<PortNumber> numbers;
    for (const auto& [v, cables] : footprint.cables) {
      for (const Vacancy& vacancy : vacancies_.at(v, way_)) numbers.add(number_of(vacancy));
    }
    Imprint imprint{.count = count_adjacent(footprint, numbers), .fellow = footprint.owners.front()};
    std::size_t gaps = 0;
    for (const auto& [v, cables] : footprint.cables) {
      std::vector<Vacancy> own = ranked_vacancies(v, numbers);
      own.resize(std::min(own.size(), cables * imprint.count));
      for (const Vacancy& vacancy : own) {
        vacancies_.fill(v, way_, vacancy.port);
        imprint.vacated.ports.push_back(vacancy.port);
        gaps += vacancy.is_gap ? 1 : 0;
      }
    }
    std::ranges::sort(imprint.vacated.ports);
    imprint.vacated.cables = imprint.vacated.ports.size();
    imprint.has_gaps = 2 * gaps >= imprint.vacated.cables;
    const PortNumber number = graph_.fabric().port(imprint.vacated.ports.front()).number;
    if (!vacancies_.is_used_in_level(next_level_, number)) imprint.unused_port = number;
    const std::size_t alike = numbers.count(numbers.winner());
    const bool is_one_number = alike >= kFewestAlike && alike == footprint.cables.size() &&
                               2 * numbers.total() < 3 * imprint.vacated.cables && imprint.count == 1;
    return vacancies_.is_orderly() || is_one_number ? std::optional(imprint) : std::nullopt;
  }

  const SwitchGraph& graph_;
  const Tiers& tiers_;
  Vacancies& vacancies_;
  std::size_t level_;
  Facing way_;
  Facing back_;
  std::size_t next_level_;
};

/// The imprints of one level's switches.
struct Imprints {
  std::vector<Imprint> above;
  std::vector<Imprint> below;
};

class ImprintPairing {
 public:
  ImprintPairing(const SwitchGraph& graph, const Tiers& tiers, std::size_t level, std::vector<MissingSwitch>& found)
      : graph_(graph), tiers_(tiers), level_(level), found_(found) {}

  void pair(const Imprints& imprints) {
    std::vector<Imprint> below = imprints.below;
    std::vector<Imprint> above = imprints.above;
    std::stable_partition(above.begin(), above.end(), std::mem_fn(&Imprint::has_gaps));
    for (const Imprint& upper : above) {
      const auto lower = std::ranges::max_element(below, {}, [&](const Imprint& one) {
        return std::tuple(one.count == upper.count, one.has_gaps, !are_joined(upper, one));
      });
      if (lower == below.end() || lower->count != upper.count) {
        add(upper, {}, is_habit(upper, imprints.above));
      } else {
        add(upper, *lower, is_habit(upper, imprints.above) && is_habit(*lower, imprints.below));
        below.erase(lower);
      }
    }
    for (const Imprint& lower : below) add({}, lower, is_habit(lower, imprints.below));
  }

 private:
  /// Whether every pod leaves this port free.
  static bool is_habit(const Imprint& one, const std::vector<Imprint>& all) {
    return one.unused_port.valid() && std::ranges::count(all, one.unused_port, &Imprint::unused_port) > 1;
  }

  /// Whether a switch that is there already stands between the two: a pod has one spine in each plane.
  [[nodiscard]] bool are_joined(const Imprint& upper, const Imprint& lower) const {
    const auto first_of = [&](const Imprint& one) {
      return graph_.vertex_of(graph_.fabric().switch_at(one.vacated.ports.front()));
    };
    const std::vector<Vertex>& children = tiers_.below[first_of(upper)];
    return std::ranges::find_first_of(children, tiers_.above[first_of(lower)]) != children.end();
  }

  [[nodiscard]] std::size_t chips_in_slot_of(Vertex v) const {
    const auto slot_of = [&](Vertex chip) {
      const ChipName name = chip_name(graph_.fabric().node(graph_.switch_of(chip)));
      return std::pair(name.chassis, name.slot());
    };
    if (!v.valid() || slot_of(v).second.empty()) return 1;
    return static_cast<std::size_t>(std::ranges::count(tiers_.members[level_], slot_of(v), slot_of));
  }

  /// Older directors do not show as a chassis, but their chips' names differ only in the last word.
  [[nodiscard]] bool is_a_line_card(Vertex v) const {
    if (!v.valid() || tiers_.above[v].empty()) return false;
    const Vertex parent = tiers_.above[v].front();
    const std::string_view own = graph_.fabric().node(graph_.switch_of(v)).description;
    const std::string_view other = graph_.fabric().node(graph_.switch_of(parent)).description;
    const std::size_t stem = own.rfind(' ') + 1;
    const bool has_its_name = own != other && own.find(' ') + 1 < stem && own.substr(0, stem) == other.substr(0, stem);
    return has_its_name || ChassisMap(graph_).joins(v, parent);
  }

  void add(const Imprint& upper, const Imprint& lower, bool is_a_habit) {
    if (!upper.has_gaps && !lower.has_gaps) return;
    const Imprint& main = upper.vacated.cables > 0 ? upper : lower;
    const bool is_borne_out = upper.vacated.cables > 0 && lower.vacated.cables > 0;
    found_.push_back({.level = level_,
                      .count = main.count,
                      .above = upper.vacated,
                      .below = lower.vacated,
                      .fellow = main.fellow,
                      .doubtful = is_a_habit || (!is_borne_out && main.count > chips_in_slot_of(main.fellow)),
                      .may_be_empty_slot = !is_borne_out && is_a_line_card(main.fellow)});
  }

  const SwitchGraph& graph_;
  const Tiers& tiers_;
  std::size_t level_;
  std::vector<MissingSwitch>& found_;
};

}  // namespace

std::vector<MissingSwitch> find_missing_switches(const SwitchGraph& graph, const Tiers& tiers,
                                                 const Miswiring& wiring) {
  Vacancies vacancies(graph, tiers, wiring.gaps);
  std::vector<Imprints> imprints(tiers.members.size());
  for (std::size_t level = 0; level + 1 < imprints.size(); ++level) {
    ImprintSearch for_lower(graph, tiers, vacancies, level, Facing::kDown);
    ImprintSearch for_upper(graph, tiers, vacancies, level + 1, Facing::kUp);
    for_lower.match_footprints(imprints[level].above);
    for_upper.match_footprints(imprints[level + 1].below);
    for_lower.compare_counts(imprints[level].above);
    for_upper.compare_counts(imprints[level + 1].below);
  }
  std::vector<MissingSwitch> found;
  for (std::size_t level = 0; level < imprints.size(); ++level)
    ImprintPairing(graph, tiers, level, found).pair(imprints[level]);
  return found;
}

}  // namespace ibweave::topology
