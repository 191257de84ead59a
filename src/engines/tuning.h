// Every number that steers the routes of auto, repair and multicast, with its reason. Sizes that only cut work into
// tasks or cache lines change no result, and stand beside their loops. The classic engines have nothing to tune, and
// the thresholds for recognising shapes are in src/topology.
//
// Work is counted, never timed, so that results repeat on any machine. A price is that of ChannelLoads: about 1 on a
// busy channel. A "hop" is the mean price that a route pays for a channel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "engines/effort.h"

namespace ibweave::engines::tuning {

// What the effort decides.

/// As many passes as `work` pays for, within bounds. A pass costs trees x channels.
struct Passes {
  std::size_t work;
  std::size_t least;
  std::size_t most;
  /// Passes end early once one moves less than this share of all load, since later ones gain next to nothing.
  double settled = 0;

  [[nodiscard]] constexpr std::size_t count(std::size_t trees, std::size_t channels) const {
    return std::clamp(work / (trees * channels + 1), least, most);
  }
};

struct Preset {
  /// Rerouting of an irregular tree. Here passes end once two of them gain less than `settled`.
  Passes tree{100'000'000, 2, 8, 0.004};
  /// A tree is regular, and only relieved, if the formula has no more than this share of its load above the limits.
  /// Rerouting gains nothing on a full tree that has lost up to 4% of its cables.
  double regular_excess = 0.01;
  /// The second relieves what the first has overloaded.
  std::size_t relief_passes = 2;
  /// The most memory for counting the flows of each shift, which also bounds the time.
  std::size_t shift_bytes = std::size_t{256} << 20;
  /// Rounds of negotiation on any other graph, with one tree for each switch.
  Passes negotiation{24'000'000, 8, 24};
  /// Further rerouting within the order that won. Every candidate has had kCandidatePasses already.
  Passes polish{24'000'000, 0, 6, 0.01};
  /// The general engine has a second attempt at a tree with detours, or with a hot spot, if one pass costs at most
  /// this. It seldom wins on a large tree, but a hot spot leaves more to win.
  std::size_t second_attempt_at_detours = 50'000'000;
  std::size_t second_attempt_at_hot_spot = 200'000'000;
  /// No forecast knows how often switches will be stranded, so that attempt is also given up once it has spent the
  /// steps of so many passes on them. A pass counts as at least kLeastPassWork.
  std::size_t stranded_passes = 2;
  /// Rivals are tried if hosts x channels is at most this. On larger fabrics chance evens out.
  std::size_t rivals = 400'000;
  /// Above so many switches x channels, the general engine saves searches: see Thrift.
  std::size_t thrifty_from = 48'000'000;
};

inline constexpr std::size_t kLeastPassWork = 25'000'000;

inline constexpr Preset kNormal;
/// A quarter of the passes. It has one to polish, which makes up for some of the short negotiation.
inline constexpr Preset kFast{.tree{25'000'000, 1, 2, 0.002},
                              .relief_passes = 1,
                              .shift_bytes = std::size_t{32} << 20,
                              .negotiation{6'000'000, 2, 6},
                              .polish{0, 1, 1, 0.01},
                              .second_attempt_at_detours = 0,
                              .second_attempt_at_hot_spot = 0,
                              .rivals = 0,
                              .thrifty_from = 6'000'000};
/// Four times the passes, and no step is left out for a fabric's size.
inline constexpr Preset kBest{.tree{400'000'000, 8, 32, 0.0005},
                              .regular_excess = 0,
                              .relief_passes = 4,
                              .shift_bytes = std::size_t{4} << 30,
                              .negotiation{96'000'000, 32, 96},
                              .polish{96'000'000, 4, 24, 0.0025},
                              .second_attempt_at_detours = SIZE_MAX,
                              .second_attempt_at_hot_spot = SIZE_MAX,
                              .stranded_passes = 8,
                              .rivals = 40'000'000,
                              .thrifty_from = SIZE_MAX};

constexpr const Preset& preset(Effort effort) {
  if (effort == Effort::kFast) return kFast;
  return effort == Effort::kBest ? kBest : kNormal;
}

// Prices and balancing.

/// The price of an idle channel, which keeps routes short where nothing else decides.
inline constexpr float kIdlePrice = 0.02F;
/// The weight of load^8 in a price. It tells only above the usual load, where it holds down the maximum.
inline constexpr float kSteepWeight = 0.1F;
/// A tree's own channels cost this share of their price, so that an entry stays unless moving it gains something.
inline constexpr float kRerouteHysteresis = 0.995F;
/// A channel is full at this multiple of an even share. Some unevenness cannot be avoided, and splitting costs
/// searches.
inline constexpr double kHeadroom = 1.3;
/// A tree is split only over a channel that it takes more than 1 in so many of. A lighter one does no harm by itself.
inline constexpr std::int64_t kLightTree = 16;
/// What a full channel costs more while a tree is split: more than a busy hop, so that a detour pays.
inline constexpr float kFullSurcharge = 1.5F;
/// Bounds the searches for one tree, since some sources may have no other way.
inline constexpr std::uint8_t kMostSplits = 8;
/// Trees of one batch cannot see each other and may all jump to the same idle link, so a batch stays a small part of
/// the whole: one tree for so many switches with hosts, and no more than feeds the usual cores.
inline constexpr std::size_t kHomesPerQueue = 12;
inline constexpr std::size_t kMostQueues = 16;
/// A host in a job sends this many times as much inside it as to the whole fabric, so that the job decides its routes.
inline constexpr std::int64_t kJobEmphasis = 8;
/// With LMC, the hops that a LID pays for a channel that another LID of its host takes. A parallel cable is a different
/// path but not a different switch, and costs a share of that.
inline constexpr float kSiblingSurcharge = 2;
inline constexpr float kParallelShare = 0.5F;
/// A LID avoids the ways of so many before it. That is all of them up to LMC 4, and few trees have more ways.
inline constexpr std::size_t kMostSiblings = 15;
/// The leading bits by which Dijkstra's search sorts costs. More would leave most of its buckets empty.
inline constexpr std::uint32_t kCostBits = 5;
/// Passes for further LIDs and further classes of hosts. They start from balanced routes, and need few.
inline constexpr std::size_t kFurtherLidPasses = 3;

// Choosing among candidates.

/// Passes before a candidate is judged: one to spread the hosts of each switch, and one that respects the limits.
inline constexpr std::size_t kCandidatePasses = 2;
/// The sample of random pairings: enough flows to tell apart a few tenths of a percent.
inline constexpr std::size_t kFlowsSampled = 150'000;
inline constexpr std::size_t kMostPairings = 1000;
/// A percent of bandwidth weighs as much as so many on the busiest link, since all traffic feels the first.
inline constexpr double kBandwidthWeight = 12;
/// A strategy that is harder to deploy must gain this much.
inline constexpr double kWorthTheTrouble = 0.004;
/// A percent of bandwidth weighs as much as so many in shifts, since not every job has the ranks that were tuned for.
inline constexpr double kBandwidthOverShifts = 4;
/// Routes that one lost cable or host would change all over must gain this much.
inline constexpr double kWorthUnsteadiness = 0.005;
/// Routes that are tuned for given traffic must gain this much for it.
inline constexpr double kWorthTuning = 0.02;
/// Auto keeps its own routes unless a rival's are better by more than either of these.
inline constexpr double kSlightLossOfBandwidth = 0.01;
inline constexpr double kSlightlyBusier = 0.05;

// Fat trees.

/// The switch order is tried from so many leaves, the best-cabled. One without damage above it is nearly always there.
inline constexpr std::size_t kLeavesTried = 32;
/// Its start must reach this share of the top switches that the best start reaches. Those missed still serve most
/// paths.
inline constexpr double kNearlyAllTops = 0.875;
/// One leaf in so many may have more hosts than is usual, and not make the others count as short of some.
inline constexpr std::size_t kLeavesPerOverfull = 10;
/// At most this share of the hosts' numbers is left empty, since the ways that they stand for are idle.
inline constexpr double kMostPadding = 0.25;
/// Numberings that differ by less than this share give nearly the same figures.
inline constexpr double kSlightPadding = 0.02;
/// A new round of the formula at each leaf may take up to this multiple of the numbers.
inline constexpr double kMostLeafRounds = 1.6;
/// A channel is overloaded if it has more than the fabric's highest even share, since that one is unavoidable. But
/// its limit stays between these multiples of its own, so that one poorly cabled leaf does not excuse all others.
inline constexpr double kLeastOverload = 1.03;
inline constexpr double kOverload = 1.2;
/// With more than this share of the load above the limits, the formula is no start at all. Relief alone then takes long
/// and never wins, and so many quick passes first merge the routes to each host, which later passes do only slowly.
inline constexpr double kHopelessExcess = 0.1;
inline constexpr std::size_t kQuickPasses = 4;
/// What a channel costs more for a route that would overload it.
inline constexpr float kOverloadSurcharge = 0.1F;
/// Switches that send to the same one have much the same choices, so once so many have stayed, relief asks no more.
inline constexpr std::size_t kSiblingsAsked = 2;
/// Rerouting is not tried for shifts that get this share of what the formula's own order would.
inline constexpr double kNearlyAllShifts = 0.97;
/// The first passes can lose before they gain, and to judge one costs about as much as the pass on a small tree.
inline constexpr std::size_t kPassesPerJudgement = 2;
/// What a flow costs that a source meets in one of its shifts, beside the load that it is in the mean over all shifts.
/// More buys little in shifts, and costs bandwidth for other traffic.
inline constexpr float kShiftWeight = 0.3F;
/// Routes to one destination merge slowly by themselves. So a route pays less for a channel by this multiple of theirs
/// on it, down to a share of the price. The multiple falls with each pass, since it works against an even load.
inline constexpr float kMerging = 2;
inline constexpr float kLeastMergedPrice = 0.1F;
/// A link with this multiple of an even share is a hot spot. A switch above the destination must send down, even if
/// that is one cable for a whole pod; damage alone stays below this.
inline constexpr double kHotSpot = 1.6;
/// A tree has detours if more than one route in so many is bent, in a sample of destinations that is cheap to search.
inline constexpr std::size_t kRoutesPerDetour = 100;
inline constexpr std::size_t kHomesSampled = 16;

// Any other graph.

/// With less of the traffic than this going against the order, there is nothing to negotiate.
inline constexpr double kNoConflict = 0.001;
/// With less than this, more lanes gain nothing.
inline constexpr double kSlightConflict = 0.02;
/// The present cost of a turn against the order, in hops. It starts below a detour's cost, so that routes show which
/// turns they want, and ends above it.
inline constexpr float kFirstPresentCost = 0.6F;
inline constexpr float kLastPresentCost = 4;
/// The same before the first round, as a price: dimension order gives way only where a cable is missing.
inline constexpr float kPresentCostAtStart = 1000;
/// The share of a turn's history cost that lasts into the next round, so that old conflicts fade.
inline constexpr float kHistoryKept = 0.7F;
/// Flows that share a channel and go on together are one conflict, not two. So a route pays up to this share less.
inline constexpr float kSharedTurnDiscount = 0.3F;
/// Each round moves every buffer to its best place so often. That finds only a local optimum, so the order is also
/// built anew every few rounds, but not in the last quarter, in which routes must settle.
inline constexpr std::size_t kOrderPasses = 4;
inline constexpr std::size_t kRoundsPerRebuild = 4;
inline constexpr float kLastRebuild = 0.75F;
/// Rebuilding passes over a dependency that would move more buffers than this, which makes dense graphs affordable.
inline constexpr std::size_t kRebuildPatience = 300;
/// The escape tree's root is the switch nearest to so many far-flung ones. Asking all would take a search for each.
inline constexpr std::size_t kLandmarks = 8;
/// In one lane, dimension order must cut every ring, which can pay only where some are shorter than this.
inline constexpr std::size_t kLongRing = 8;
/// Rounds in which routes round a missing switch of a torus with datelines look for turns that close no cycle.
inline constexpr std::size_t kDetourRounds = 4;
/// A switch that has been stranded so often takes the escape tree, which ends any cycle of strandings.
inline constexpr std::uint8_t kMostSearches = 4;
/// So do all stranded switches after so many steps for each channel. Graphs with hosts on every switch need fewer
/// than 4. Far below this, routes on trees begin to suffer.
inline constexpr std::size_t kMostStepsPerChannel = 64;
/// Thrift finds no good order on a sparse graph, where routes are long. But there an order is quick to build.
inline constexpr std::size_t kLeastThriftyDegree = 12;
/// With thrift: the rounds, each of which reroutes one tree in so many, and what stands for kOrderPasses and
/// kRebuildPatience. With fewer rounds, or less patience, the busiest link of a large dragonfly has half as much again.
inline constexpr std::size_t kThriftyRounds = 6;
inline constexpr std::size_t kRoundsPerTree = 2;
inline constexpr std::size_t kThriftyOrderPasses = 2;
inline constexpr std::size_t kThriftyPatience = 50;
/// A switch's shortlist has so many hops at most, whose routes cost no more than this multiple of its cheapest.
inline constexpr std::size_t kShortlist = 4;
inline constexpr float kNearlyCheapest = 1.4F;

// Repair. Costs are in hops.

/// Added to the price of every channel. It keeps routes short even where links are idle.
inline constexpr float kHopCost = 0.5F;
/// A switch whose route broke further on keeps its own entry unless another gains this much.
inline constexpr float kRepairHysteresis = 1.0F / 16;
/// Under a budget of changes it waits for that route to be mended, and takes another only as a last resort.
inline constexpr float kLastResort = 1000;
/// When all else has failed, a turn that no route takes yet costs this much, since it uses up room that others may
/// need.
inline constexpr float kNewTurnCost = 100;
/// So many switches in a row may step aside for a stranded one, in so many trials. Their number grows exponentially.
inline constexpr std::size_t kMostSteppingAside = 3;
inline constexpr std::size_t kMostTrials = 2000;
/// On a fat tree nearly all long searches for a cycle find one. So once they have met kMostInVain buffers without
/// clearing a dependency, searches end after kShortSearch buffers, for as long as no switch is stranded by that.
inline constexpr std::size_t kShortSearch = 32;
inline constexpr std::size_t kMostInVain = 20'000;
/// A route that works moves only if that gains this much, since every move is a change to send.
inline constexpr float kLeastGain = 0.15F;
/// A plan with this share of the best one's gain is carried out, which saves making many others afresh.
inline constexpr float kNearlyBest = 0.9F;
/// A LID's next plan is expected to gain this share of its last one, since the best moves go first.
inline constexpr float kNextGain = 0.5F;
/// Where old routes hold a loop, a dependency weighs this much for each pair of hosts: more than all other traffic.
inline constexpr std::int64_t kPerHostPair = std::int64_t{1} << 20;
/// Bounds the plans for one LID, since a move that the dependency graph refuses would be planned for ever.
inline constexpr std::size_t kMostPlans = 8;

// Going back to fresh routes.

/// Tables lag behind fresh ones beyond these shares. Two routings of one fabric differ by about half as much.
inline constexpr double kLagInBandwidth = 0.005;
inline constexpr double kLagInShifts = 0.01;
inline constexpr double kLagOnBusiest = 0.05;
/// Fresh routes are near if they change at most this multiple of the entries that an even share would give what has
/// returned. They are then the ones from before it left, and a central cable has several times its share.
inline constexpr std::uint64_t kNearlyFresh = 8;
/// A mending that multiplies the busiest link's routes by more than this has made a hot spot. Moving one cable's routes
/// to one other doubles them at most.
inline constexpr double kMendedHotSpot = 2.1;
/// Fresh routes take its place if they change at most one entry in so many.
inline constexpr std::uint64_t kEntriesPerCure = 8;
/// From so many dead ends, a tree is mended by grafting. A search takes half a second for them.
inline constexpr std::uint64_t kGraftingFrom = 40'000;
/// Fresh routes are bent to the old SLs if at most one path in so many would have another.
inline constexpr std::uint64_t kPathsPerKeptSl = 8;

// Multicast.

/// A group tries trees from so many central switches, each at the cost of a search for cycles, before the escape tree.
inline constexpr std::size_t kRootsTried = 8;

}  // namespace ibweave::engines::tuning
