#include "engines/tree/d_mod_k.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <tuple>

#include "fabric/switch_graph.h"
#include "support/assert.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::engines {
namespace {

using Hops = AllowedHops::Hops;
constexpr std::size_t kStrip = AllowedHops::kStrip;

constexpr std::size_t kTablesPerTask = 32;
constexpr std::size_t kStretch = 32;

/// A row is first made in an order that suits the formula, and then gathered into LID order. That order is: the hosts
/// by number, once per LID offset; then one entry per switch, for its endpoints that are not hosts; then one for unused
/// LIDs.
struct RowShape {
  RowShape(const SwitchGraph& graph, const topology::Levels& levels, const TreeLayout& layout,
           const AllowedHops& allowed) {
    const Fabric& fabric = graph.fabric();
    lid_offsets = std::size_t{1} << fabric.max_lmc();
    first_switch = lid_offsets * layout.hosts.size();
    source.assign(fabric.top_lid().index() + 1, static_cast<std::uint32_t>(first_switch + layout.switches.size()));
    for (const Vertex v : graph.vertices()) {
      for (const EndpointId id : graph.endpoints(v)) {
        for (const Lid lid : fabric.endpoint(id).lids())
          source[lid.index()] = static_cast<std::uint32_t>(first_switch + allowed.column(v));
      }
    }
    for (std::size_t t = 0; t < layout.hosts.size(); ++t) {
      if (!layout.hosts[t].valid()) continue;
      const IdRange<Lid> lids = fabric.endpoint(layout.hosts[t]).lids();
      for (std::size_t k = 0; k < lids.size(); ++k)
        source[lids[k].index()] = static_cast<std::uint32_t>(k * layout.hosts.size() + t);
    }
    first_lid.resize((first_switch + layout.switches.size()) / kStretch * kStretch + kStretch);
    for (const Lid lid : IdRange<Lid>(0, source.size())) {
      if (Lid& first = first_lid[source[lid.index()]]; first.valid())
        other_lids.push_back(lid);
      else
        first = lid;
    }
    // Consecutive numbers take different top switches, unless the planes share theirs: then the last digit must move
    // too.
    const auto tops = static_cast<std::size_t>(std::ranges::count(levels.of, levels.count - 1));
    if (tops < layout.stride.back() && levels.count > 2) lid_step += layout.stride[levels.count - 2];
  }

  std::size_t lid_offsets = 1;
  std::size_t lid_step = 1;  ///< a host's next LID is routed like the host this many numbers on
  std::size_t first_switch = 0;
  std::vector<std::uint32_t> source;  ///< by LID
  std::vector<Lid> first_lid;         ///< by place, in whole stretches; none for an empty one
  std::vector<Lid> other_lids;
};

class RowWriter {
 public:
  RowWriter(const SwitchGraph& graph, const topology::Levels& levels, const TreeLayout& layout,
            const AllowedHops& allowed, const RowShape& shape)
      : graph_(graph),
        levels_(levels),
        layout_(layout),
        allowed_(allowed),
        shape_(shape),
        staged_(shape.first_lid.size()),
        staged_before_(staged_.size()),
        gathered_(shape.source.size()),
        barred_(allowed.hops(Vertex(0)).size() + 1),
        lowest_(barred_.size() - 1),
        changes_after_(lowest_.size()),
        pattern_(lowest_.size()) {
    std::iota(pattern_.begin(), pattern_.end(), Hops{0});
  }

  /// False if the formula had to be departed from.
  bool write(Vertex v, std::span<PortNumber> row) {
    vertex_ = v;
    regular_ = true;
    find_bundles();
    scan_columns();
    stage_switches();
    stage_hosts();
    gather();
    std::ranges::copy(gathered_, row.begin());
    for (const EndpointId id : graph_.endpoints(v)) {
      const Endpoint& endpoint = graph_.fabric().endpoint(id);
      for (const Lid lid : endpoint.lids()) row[lid.index()] = endpoint.home_port;
    }
    return regular_;
  }

 private:
  /// The parallel cables to one neighbour.
  struct Bundle {
    Channel channel;
    std::span<const PortNumber> ports;
  };

  /// Switches with the same neighbours mostly send a host's packets out of the same port, so where few stretches differ
  /// from the last switch's, only those are brought up to date.
  void gather() {
    const PortNumber* const staged = staged_.data();
    const std::uint32_t* const source = shape_.source.data();
    const Lid* const first_lid = shape_.first_lid.data();
    PortNumber* const gathered = gathered_.data();
    changed_.clear();
    for (std::size_t first = 0; first < staged_.size(); first += kStretch) {
      if (std::memcmp(staged + first, &staged_before_[first], kStretch) != 0) changed_.push_back(first);
    }
    for (const std::size_t first : changed_) std::memcpy(&staged_before_[first], staged + first, kStretch);
    if (2 * (changed_.size() * kStretch + shape_.other_lids.size()) > gathered_.size()) {
#pragma GCC unroll 8
      for (std::size_t lid = 0, end = gathered_.size(); lid < end; ++lid) gathered[lid] = staged[source[lid]];
      return;
    }
    for (const std::size_t first : changed_) {
      for (std::size_t place = first; place < first + kStretch; ++place) {
        if (const Lid lid = first_lid[place]; lid.valid()) gathered[lid.index()] = staged[place];
      }
    }
    for (const Lid lid : shape_.other_lids) gathered[lid.index()] = staged[source[lid.index()]];
  }

  void find_bundles() {
    channels_.clear();
    for (const Channel c : graph_.out(vertex_)) channels_.push_back(c);
    std::ranges::sort(channels_, {},
                      [&](Channel c) { return std::tuple(layout_.slot[graph_.to(c)], graph_.to(c), c); });
    ports_.resize(channels_.size());
    bundles_.clear();
    for (std::size_t first = 0, last = 0; first < channels_.size(); first = last) {
      for (; last < channels_.size() && graph_.to(channels_[last]) == graph_.to(channels_[first]); ++last) {
        ports_[last] = graph_.port_number(channels_[last]);
      }
      bundles_.push_back({channels_[first], std::span(ports_).subspan(first, last - first)});
    }
  }

  /// One pass of byte arithmetic per neighbour finds where the set of allowed neighbours changes from one switch with
  /// hosts to the next, and picks one neighbour for every switch's own LID: the lowest under a bit pattern that varies,
  /// to spread them.
  IBWEAVE_WIDE_VECTORS void scan_columns() {
    std::ranges::fill(lowest_, 0xff);
    std::ranges::fill(changes_after_, 0);
    const std::size_t host_columns = (layout_.host_switches + kStrip - 1) / kStrip * kStrip;
    Hops* const __restrict changes_after = changes_after_.data();
    const Hops* const barred = barred_.data();
    for (std::size_t b = 0; b < bundles_.size(); ++b) {
      allowed_.leads_down(bundles_[b].channel) ? scan_bundle<true>(b) : scan_bundle<false>(b);
      for (std::size_t i = 0; i < host_columns; ++i) changes_after[i] |= static_cast<Hops>(barred[i] ^ barred[i + 1]);
    }
  }

  /// Leaves 0 in the columns of `barred_` where the bundle is allowed, and 0xff elsewhere.
  template <bool kLeadsDown>
  [[gnu::always_inline]] void scan_bundle(std::size_t b) {
    const Vertex next = graph_.to(bundles_[b].channel);
    const Hops* const near = allowed_.hops(vertex_).data();
    const Hops* const near_down_only = allowed_.down_only_hops(vertex_).data();
    const Hops* const far = (kLeadsDown ? allowed_.down_only_hops(next) : allowed_.hops(next)).data();
    const Hops* const pattern = pattern_.data();
    Hops* const barred = barred_.data();
    Hops* const lowest = lowest_.data();
    const std::size_t columns = lowest_.size();
#pragma GCC ivdep
    for (std::size_t i = 0; i < columns; ++i) {
      const Hops bar = AllowedHops::allows(kLeadsDown, near[i], near_down_only[i], far[i], far[i]) ? 0 : 0xff;
      const auto offer = static_cast<Hops>((static_cast<Hops>(b) ^ pattern[i]) | bar);
      const Hops so_far = lowest[i];
      barred[i] = bar;
      lowest[i] = offer < so_far ? offer : so_far;
    }
  }

  void stage_switches() {
    PortNumber* const staged = &staged_[shape_.first_switch];
    const Hops* const lowest = lowest_.data();
    const Bundle* const bundles = bundles_.data();
    const std::size_t own = allowed_.column(vertex_);
    const std::size_t turn = vertex_.index() / 2;
    const std::size_t columns = layout_.switches.size();
    if (bundles_.size() == ports_.size()) {
      std::array<PortNumber, kPortValues> ports;
      std::ranges::copy(ports_, ports.begin());
#pragma GCC unroll 8
      for (std::size_t i = 0; i < columns; ++i) staged[i] = ports[static_cast<Hops>(lowest[i] ^ i)];
      return;
    }
    for (std::size_t i = 0; i < columns; ++i) {
      if (i == own) continue;
      const std::span<const PortNumber> ports = bundles[static_cast<Hops>(lowest[i] ^ i)].ports;
      staged[i] = ports[ports.size() == 1 ? 0 : (i + turn) % ports.size()];
    }
  }

  void stage_hosts() {
    const std::vector<TreeLayout::Run>& runs = layout_.runs;
    for (std::size_t first = 0, last = 0; first < runs.size(); first = last) {
      const std::size_t column = allowed_.column(runs[first].home);
      for (++last; last < runs.size(); ++last) {
        const std::size_t next = column + last - first;
        if (allowed_.column(runs[last].home) != next || changes_after_[next - 1] != 0) break;
      }
      if (runs[first].home == vertex_) continue;
      choose_ways(column);
      for (std::size_t k = 0; k < shape_.lid_offsets; ++k) {
        const std::size_t start = runs[first].first;
        stage(std::span(staged_).subspan(k * layout_.hosts.size() + start, runs[last - 1].last - start),
              start + k * shape_.lid_step);
      }
    }
  }

  void choose_ways(std::size_t column) {
    usable_.clear();
    bool all_up = true;
    const std::size_t level = levels_.of[vertex_];
    for (const Bundle& bundle : bundles_) {
      if (!allowed_.allows(vertex_, bundle.channel, column)) continue;
      usable_.push_back(&bundle);
      all_up = all_up && levels_.of[graph_.to(bundle.channel)] == level + 1;
    }
    if (all_up) {
      ways_.assign(layout_.slots_above[vertex_], nullptr);
      for (const Bundle* const bundle : usable_) ways_[layout_.slot[graph_.to(bundle->channel)]] = bundle;
      way_stride_ = layout_.stride[level];
      cable_stride_ = way_stride_ * ways_.size();
      regular_ = regular_ && ways_.size() == usable_.size();
    } else {
      choose_ways_down(std::max<std::size_t>(level, 2) - 2);
      cable_stride_ = layout_.stride[level];
    }
  }

  /// A choice on the way down should lead to the switch that the hosts climb to from level `below`.
  void choose_ways_down(std::size_t below) {
    way_stride_ = layout_.stride[below];
    const std::size_t slots = layout_.stride[std::min(below + 1, layout_.stride.size() - 1)] / way_stride_;
    ways_.resize(usable_.size() == 1 ? 1 : std::max(slots, usable_.size()));
    for (std::size_t way = 0; way < ways_.size(); ++way) ways_[way] = usable_[way % usable_.size()];
    if (ways_.size() == usable_.size()) return;
    for (const Bundle* const bundle : usable_) ways_[layout_.slot[graph_.to(bundle->channel)] % ways_.size()] = bundle;
  }

  /// A way that is missing is shared out among the others, differently at each switch and for each of its hosts.
  [[nodiscard]] PortNumber port_for(std::size_t t) const {
    const auto [turn, way] = std::div(static_cast<int>(t / way_stride_), static_cast<int>(ways_.size()));
    const Bundle* bundle = ways_[static_cast<std::size_t>(way)];
    if (bundle == nullptr)
      bundle = usable_[(static_cast<std::size_t>(turn + way) + allowed_.column(vertex_)) % usable_.size()];
    return bundle->ports[bundle->ports.size() == 1 ? 0 : t / cable_stride_ % bundle->ports.size()];
  }

  /// The ports repeat, but for those of ways that are missing or have an unusual number of cables.
  void stage(std::span<PortNumber> out, std::size_t first_number) const {
    const std::size_t cables = usable_.front()->ports.size();
    const std::size_t round = way_stride_ * ways_.size();
    const std::size_t period = std::lcm(ways_.size() == 1 ? 1 : round, cables == 1 ? 1 : cable_stride_ * cables);
    std::size_t done = std::min(period, out.size());
    for (std::size_t i = 0; i < done; ++i) out[i] = port_for(first_number + i);
    if (done == out.size()) return;
    for (; done < out.size(); done *= 2) std::memcpy(&out[done], out.data(), std::min(done, out.size() - done));
    const std::size_t end = first_number + out.size();
    for (std::size_t way = 0; way < ways_.size(); ++way) {
      if (ways_[way] != nullptr && ways_[way]->ports.size() == cables) continue;
      for (std::size_t start = first_number / round * round + way * way_stride_; start < end; start += round) {
        for (std::size_t t = std::max(start, first_number); t < std::min(start + way_stride_, end); ++t)
          out[t - first_number] = port_for(t);
      }
    }
  }

  const SwitchGraph& graph_;
  const topology::Levels& levels_;
  const TreeLayout& layout_;
  const AllowedHops& allowed_;
  const RowShape& shape_;

  Vertex vertex_;
  bool regular_ = true;
  std::vector<PortNumber> staged_;
  std::vector<PortNumber> staged_before_;  // these two of the last switch
  std::vector<PortNumber> gathered_;
  std::vector<std::size_t> changed_;
  std::vector<Channel> channels_;
  std::vector<PortNumber> ports_;
  std::vector<Bundle> bundles_;
  std::vector<Hops> barred_;  // these four by column
  std::vector<Hops> lowest_;
  std::vector<Hops> changes_after_;
  std::vector<Hops> pattern_;
  std::vector<const Bundle*> usable_;
  std::vector<const Bundle*> ways_;  // by digit; null where the way is missing
  std::size_t way_stride_ = 1;
  std::size_t cable_stride_ = 1;
};

}  // namespace

bool write_d_mod_k(const SwitchGraph& graph, const topology::Levels& levels, const TreeLayout& layout,
                   const AllowedHops& allowed, ForwardingTables& tables) {
  IBWEAVE_ASSERT(allowed.complete() && allowed.column(layout.switches.back()) + 1 == layout.switches.size());
  const RowShape shape(graph, levels, layout, allowed);

  PerThread<RowWriter> writers([&] { return RowWriter(graph, levels, layout, allowed, shape); });
  std::atomic<bool> regular = true;
  const std::vector<Vertex> order = order_by_neighbours(graph);
  parallel_blocks(order.size(), kTablesPerTask, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      if (!writers.local().write(order[i], tables.row(graph.switch_of(order[i])))) regular = false;
    }
  });
  return regular;
}

}  // namespace ibweave::engines
