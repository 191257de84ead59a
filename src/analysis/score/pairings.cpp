#include "analysis/score/pairings.h"

#include <numeric>
#include <random>
#include <utility>

#include "tables/next_hops.h"

namespace ibweave::analysis {

Pairings::Pairings(const Fabric& fabric) : hosts(hosts_by_lid(fabric)) {
  constexpr std::size_t kPairings = 200;
  constexpr std::uint64_t kSeed = 2026;
  // The standard fixes this generator's output, so that other programs can draw the same pairings.
  std::mt19937_64 random(kSeed);
  std::vector<std::uint16_t> deck(hosts.size());
  std::iota(deck.begin(), deck.end(), std::uint16_t{0});
  partners.assign(kPairings, std::vector(deck.size(), static_cast<std::uint16_t>(deck.size())));
  for (std::vector<std::uint16_t>& partner : partners) {
    for (std::size_t left = deck.size(); left > 1; --left) std::swap(deck[left - 1], deck[random() % left]);
    for (std::size_t i = 0; i < deck.size() / 2 * 2; ++i) partner[deck[i]] = deck[i ^ 1];
  }
}

}  // namespace ibweave::analysis
