#include "verify/premises.h"

#include <algorithm>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/inactive_cables.h"
#include "support/error.h"
#include "support/text.h"

namespace ibweave::verify {
namespace {

class PremiseFinder {
 public:
  PremiseFinder(const Fabric& fabric, const Routing& routing, Assumed assumed)
      : fabric_(fabric), capture_(fabric.capture()), routing_(routing), assumed_(assumed) {}

  Premises find() && {
    add_gaps();
    add_adaptive_routing();
    add_link_states();
    add_extent();
    add_lanes();
    assume(routing_.multicast.empty() ? "No multicast tree closes a credit loop: none was given."
                                      : "There are no other multicast trees or members than those given.");
    if (routing_.provenance)
      std::ranges::copy(routing_.provenance->assumptions, std::back_inserter(found_.assumptions));
    return std::move(found_);
  }

 private:
  void ask(std::string text, Traffic traffic = Traffic::kBetweenHosts) {
    found_.open_questions.push_back({std::move(text), traffic});
  }
  void assume(std::string text) { found_.assumptions.push_back(std::move(text)); }

  /// Incomplete files are never safe, even if no packet of interest needs what they lack.
  void add_gaps() {
    for (const std::string& gap : capture_.gaps) ask(gap + "; capture the fabric again");
    if (!routing_.provenance) return;
    for (const std::string& gap : routing_.provenance->gaps) ask(gap + "; save it again");
    const bool is_cut = (!capture_.cut_would_show && routing_.provenance->has_other_switches) ||
                        (capture_.ends_oddly && routing_.provenance->has_other_lids);
    if (!is_cut) return;
    ask("the tables have more than the fabric file, which may be cut short; give the fabric as ibnetdiscover or "
        "ibdiagnet2.db_csv has it");
  }

  /// Empty if nothing suggests it.
  [[nodiscard]] std::string sign_of_adaptive_routing() const {
    if (capture_.adaptive_routing == AdaptiveRouting::kOn) return "AR_INFO says that switches route adaptively";
    if (routing_.provenance && !routing_.provenance->adaptive_file.empty())
      return routing_.provenance->adaptive_file + " says that switches route adaptively";
    if (!routing_.groups.empty()) return "their groups say that switches route adaptively";
    if (capture_.adaptive_routing != AdaptiveRouting::kCutOff) return {};
    return "the fabric file is damaged or cut short where AR_INFO may be, so switches may route adaptively";
  }

  void add_groups() {
    assume("Packets of every SL and transport may take the static port or any port of their group, in any sub-group.");
    assume("No switch chooses the port that a packet came in by, or routes a static entry round a failed port.");
    assume("The switches' settings in the .far file, which are not read, add no choices and no VL2VL mapping.");
  }

  void add_adaptive_routing() {
    if (routing_.provenance && !routing_.provenance->private_tables.empty())
      ask(routing_.provenance->private_tables + ", and no file shows which packets take which");
    if (!routing_.groups.empty() && !assumed_.is_static) return add_groups();
    const std::string sign = sign_of_adaptive_routing();
    if (sign.empty()) {
      assume(capture_.adaptive_routing == AdaptiveRouting::kOff
                 ? "No switch routes adaptively, since AR_INFO lists none."
                 : "No switch routes adaptively: only the AR_INFO section of ibdiagnet2.db_csv would show it.");
    } else if (!routing_.provenance) {
      assume("Adaptive routing is turned off for these static tables.");
    } else if (assumed_.is_static) {
      assume(fmt::format("All packets follow the static tables, as --assume static says, though {}.", sign));
    } else {
      ask(sign +
          ", and static tables do not show those routes; `check --far ibdiagnet2.far` proves them, and --assume static "
          "judges the tables alone");
    }
  }

  [[nodiscard]] bool leads_to_aggregation_node(PortId cable) const {
    return std::ranges::any_of(std::array{cable, fabric_.port(cable).peer}, [&](PortId end) {
      const EndpointId id = fabric_.port(end).endpoint;
      return id.valid() && fabric_.endpoint(id).role == Role::kAggregationNode;
    });
  }

  /// OpenSM activates the links when it loads new tables. Those from files are in use with the links as they are.
  void add_link_states() {
    if (capture_.link_states == LinkStates::kNotGiven) assume("Links are Active where the fabric file gives no state.");
    if (capture_.link_states == LinkStates::kNoneActive) assume("All links become Active: none is yet.");
    const std::vector<PortId> inactive = inactive_cables_in(fabric_);
    if (!inactive.empty() && !routing_.provenance) {
      return assume(fmt::format("The links that are not Active but have no stand-in become Active ({}).",
                                with_commas(inactive.size())));
    }
    for (const PortId cable : inactive) {
      ask(fmt::format("the link {} is not Active, so nothing reaches what lies behind it; capture the fabric again "
                      "once it is",
                      name_of_link(fabric_, cable)),
          leads_to_aggregation_node(cable) ? Traffic::kWithHostToSwitch : Traffic::kBetweenHosts);
    }
  }

  void add_extent() {
    assume(capture_.cut_would_show
               ? "The fabric file has every host and cable; those that were off at the capture are not judged."
               : "The fabric file has every host and cable, and is not cut short, which its format need not show.");
    if (capture_.silent_links == 0) return;
    assume(
        fmt::format("No data crosses the links whose peer did not answer ({}).", with_commas(capture_.silent_links)));
  }

  void add_lanes() {
    const bool has_sls = !routing_.path_sls.all_zero();
    assume(has_sls ? "Applications send on the SL of each path."
                   : "Applications send on SL 0, or on SLs that fare alike.");
    const auto lacks_rows = [&](SwitchId id) { return !routing_.sl2vl.has_rows(id); };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(fabric_.switches().to_vector(), lacks_rows));
    if (count == 0) return;
    assume(routing_.sl2vl.empty()
               ? "Every switch puts SL n on lane n: no SL2VL table was used."
               : fmt::format("Switches without SL2VL rows put SL n on lane n ({}).", with_commas(count)));
  }

  const Fabric& fabric_;
  const Capture& capture_;
  const Routing& routing_;
  Assumed assumed_;
  Premises found_;
};

}  // namespace

void Assumed::add(std::string_view word) {
  if (word != "static" && word != "lane-is-sl")
    throw InputError(fmt::format("cannot assume {}", excerpt(word)), "give static or lane-is-sl");
  (word == "static" ? is_static : lane_is_sl) = true;
}

std::vector<std::string> Premises::open_for(Traffic traffic) const {
  std::vector<std::string> texts;
  for (const OpenQuestion& question : open_questions) {
    if (question.traffic <= traffic) texts.push_back(question.text);
  }
  return texts;
}

Premises find_premises(const Fabric& fabric, const Routing& routing, Assumed assumed) {
  return PremiseFinder(fabric, routing, assumed).find();
}

std::string doubt_about_lanes(const Routing& routing, Assumed assumed) {
  if (!routing.provenance || routing.provenance->unused_sl2vl_file.empty()) return {};
  if (assumed.lane_is_sl || routing.path_sls.all_zero()) return {};
  return fmt::format(
      "{} puts every SL on lane 0, but OpenSM also writes that when it has set no lanes; name the file with --sl2vl if "
      "the switches hold it, or give --assume lane-is-sl if they do not",
      routing.provenance->unused_sl2vl_file);
}

}  // namespace ibweave::verify
