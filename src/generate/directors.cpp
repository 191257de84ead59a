#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "generate/families.h"
#include "support/random.h"
#include "support/text.h"

namespace ibweave::generate {
namespace {

constexpr std::size_t kSideSwitchHosts = 2;
constexpr std::size_t kSideSwitchCables = 3;

std::size_t parts_for(std::size_t amount, std::size_t each) { return (amount + each - 1) / each; }

void check_directors(const DirectorShape& shape) {
  full_tree_shape(shape.radix, 2);
  node_count({shape.leaves});
  node_count({shape.directors});
  for (const std::size_t count : {shape.empty_cards, shape.storage, shape.side_switches})
    node_count({std::max<std::size_t>(count, 1)});
  if (shape.levels != 3 && shape.levels != 4) {
    throw InputError(fmt::format("leaves and directors cannot make {} levels", shape.levels), "give 3 or 4");
  }
  if (shape.directors > shape.radix / 2) {
    throw InputError(fmt::format("a leaf's {} cannot reach {}", counted(shape.radix / 2, "uplink"),
                                 counted(shape.directors, "director")),
                     "give fewer directors or a higher radix");
  }
}

/// One chassis, and which of its outside ports are taken.
class Director {
 public:
  Director(Blueprint& plan, const DirectorShape& shape, std::size_t number, std::size_t cards_in_use)
      : plan_(plan), half_(shape.radix / 2), number_(number), box_(plan.parts().size()) {
    const std::size_t per_pod = shape.levels == 4 ? half_ : 1;
    const std::size_t pods = parts_for(cards_in_use + shape.empty_cards, per_pod);
    if (pods > shape.radix) {
      throw InputError(fmt::format("a director would need {}, but has room for {}",
                                   counted(pods * per_pod, "line card"), shape.radix * per_pod),
                       "give more directors, a higher radix or 4 levels");
    }
    node_count({pods, per_pod, 2});
    std::vector<DraftId> top;
    for (std::size_t i = 0; i < half_ * per_pod; ++i) top.push_back(add_chip('S', i / per_pod, i % per_pod));
    for (std::size_t pod = 0; pod < pods; ++pod) shape.levels == 4 ? add_pod(pod, top) : add_card(pod, 0, top);
  }

  [[nodiscard]] std::size_t cards() const { return cards_.size(); }
  [[nodiscard]] std::size_t room_on(std::size_t card) const { return room_[card]; }

  /// Takes an outside port, and returns its chip.
  DraftId take_port(std::size_t card) {
    --room_[card];
    return cards_[card];
  }

  DraftId take_last_port() {
    std::size_t card = cards() - 1;
    while (room_[card] == 0) --card;
    return take_port(card);
  }

 private:
  DraftId add_chip(char kind, std::size_t slot, std::size_t unit) {
    const DraftId chip = plan_.add_switch(fmt::format("director{}/{}{:02}/U{}", number_, kind, slot + 1, unit + 1));
    plan_.put_in_chassis(chip, box_);
    return chip;
  }

  void add_card(std::size_t slot, std::size_t unit, const std::vector<DraftId>& parents) {
    const DraftId card = cards_.emplace_back(add_chip('L', slot, unit));
    room_.push_back(half_);
    for (const DraftId parent : parents) plan_.connect(card, parent);
  }

  void add_pod(std::size_t pod, const std::vector<DraftId>& top) {
    std::vector<DraftId> middle;
    for (std::size_t plane = 0; plane < half_; ++plane) {
      const DraftId chip = middle.emplace_back(add_chip('M', pod, plane));
      for (std::size_t i = 0; i < half_; ++i) plan_.connect(chip, top[plane * half_ + i]);
    }
    for (std::size_t unit = 0; unit < half_; ++unit) add_card(pod, unit, middle);
  }

  Blueprint& plan_;
  std::size_t half_;
  std::size_t number_;
  DraftId box_;  // its first chip
  std::vector<DraftId> cards_;
  std::vector<std::size_t> room_;
};

/// A few cables at a time, into whichever of the first `cards` has room.
void cable_loosely(Blueprint& plan, DraftId leaf, std::size_t cables, Director& director, std::size_t cards,
                   Random& random) {
  constexpr std::size_t kLargestBundle = 4;
  while (cables > 0) {
    std::size_t card = random.below(cards);
    while (director.room_on(card) == 0) card = (card + 1) % cards;
    const std::size_t bundle = std::min({cables, director.room_on(card), 1 + random.below(kLargestBundle)});
    for (std::size_t i = 0; i < bundle; ++i) plan.connect(leaf, director.take_port(card));
    cables -= bundle;
  }
}

}  // namespace

Blueprint director_tree(const DirectorShape& shape, std::uint64_t seed) {
  check_directors(shape);
  const std::size_t half = shape.radix / 2;
  const std::size_t cables = half / shape.directors;
  const std::size_t leaf_cards = parts_for(shape.leaves * cables, half);
  const std::size_t other_cards = parts_for(shape.storage + shape.side_switches * kSideSwitchCables, half);
  Random random(seed);
  Blueprint plan;
  for (std::size_t i = 0; i < shape.leaves; ++i) plan.add_switch(fmt::format("leaf{}", i));
  for (std::size_t i = 0; i < shape.leaves; ++i) plan.add_hosts(DraftId(i), shape.hosts);
  for (std::size_t number = 0; number < shape.directors; ++number) {
    Director director(plan, shape, number, leaf_cards + other_cards);
    for (std::size_t leaf = 0; leaf < shape.leaves; ++leaf) {
      if (shape.is_loose) cable_loosely(plan, DraftId(leaf), cables, director, leaf_cards, random);
      for (std::size_t i = 0; !shape.is_loose && i < cables; ++i) {
        plan.connect(DraftId(leaf), director.take_port((leaf * cables + i) % leaf_cards));
      }
    }
    for (std::size_t i = 0; i < shape.storage; ++i) plan.add_host(director.take_last_port(), "store");
    for (std::size_t i = 0; i < shape.side_switches; ++i) {
      const DraftId side = plan.add_switch(fmt::format("leaf-side{}", number * shape.side_switches + i));
      plan.add_hosts(side, kSideSwitchHosts, "login");
      for (std::size_t k = 0; k < kSideSwitchCables; ++k) plan.connect(side, director.take_last_port());
    }
  }
  return plan;
}

}  // namespace ibweave::generate
