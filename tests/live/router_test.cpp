// Sweep after sweep, without OpenSM.
#include <filesystem>

#include <gmock/gmock.h>

#include "fabric/name_index.h"
#include "formats/tables/routing_files.h"
#include "formats/tables/state_file.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "live/subnet_router.h"
#include "support/random.h"
#include "tables/carry_over.h"
#include "tables/link_loads.h"
#include "testing/fabric_text.h"
#include "testing/process.h"
#include "testing/routing_folder.h"

namespace ibweave::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// A whole sweep of switches that hold the router's last tables.
live::Rollout sweep_with(live::SubnetRouter& router, Fabric fabric, std::size_t lanes = 1, Guid port = {}) {
  const std::shared_ptr<const live::Snapshot> last = router.current();
  ForwardingTables held = last ? carry_over(last->fabric(), last->routing(), fabric).tables : ForwardingTables(fabric);
  live::Rollout rollout =
      router.route_sweep({.fabric = std::move(fabric), .lanes = lanes, .held = std::move(held), .port = port});
  for (std::size_t i = 0; rollout.update && i < rollout.update->stages.size(); ++i)
    router.begin_stage(rollout, rollout.update->stages[i]);
  router.conclude(rollout);
  return rollout;
}

class RouterLog {
 public:
  live::LiveLog sink() {
    return [this](std::string_view line) {
      const std::scoped_lock lock(mutex_);
      text_.append(line) += '\n';
    };
  }
  std::string take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(text_, {});
  }

 private:
  std::mutex mutex_;
  std::string text_;
};

TEST(SubnetRouter, LeadsMulticastAroundSwitchesThatLackIt) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 2)));
  const NameIndex names(fabric);
  std::vector<SwitchId> leaves;
  for (const EndpointId host : fabric.hosts()) leaves.push_back(fabric.endpoint(host).home);
  for (const char* capable : {"spine0", "spine1", "spine2", "spine3"}) {
    live::Discovery sweep{fabric};
    for (const char* spine : {"spine0", "spine1", "spine2", "spine3"}) {
      if (std::string_view(spine) != capable) sweep.without_multicast.push_back(fabric.as_switch(names.node(spine)));
    }
    live::SubnetRouter router("", "", [](std::string_view) {});
    const std::vector<PortId> ports = router.route_sweep(sweep).goal->multicast_cables(leaves);
    EXPECT_EQ(ports.size(), 2U * 8);
    for (const PortId port : ports) EXPECT_THAT(sweep.without_multicast, Not(Contains(fabric.peer_switch(port))));
  }
}

TEST(SubnetRouter, KeepsTheLastRoutingIfTheNewOneCannotBeInstalled) {
  const generate::Blueprint plan = generate::torus({6}, 1);
  live::SubnetRouter router("", "", [](std::string_view) {});
  const std::shared_ptr<const live::Snapshot> first = router.route_sweep({generate::generate(plan)}).goal;
  const auto fail = [](const live::Snapshot&) { throw std::bad_alloc(); };
  EXPECT_THROW(router.route_sweep({generate::generate(plan, {.failures = {.cables = 1}})}, fail), std::bad_alloc);
  EXPECT_EQ(router.current(), first);
}

TEST(SubnetRouter, AnswersPathSlsFromOtherThreadsWhileItRepairs) {
  const generate::Blueprint plan = generate::torus({14}, 1);
  live::SubnetRouter router("", "", [](std::string_view) {});
  const std::shared_ptr<const live::LanesInForce> first = router.route_sweep({generate::generate(plan), 2}).lanes;
  ASSERT_NE(first->highest_sl(), Sl(0));
  std::atomic<std::size_t> wrong = 0;
  const std::jthread asker([&](const std::stop_token& stop) {
    for (Random random(1); !stop.stop_requested();) {
      const Lid from(1 + random.below(28));
      const Lid to(1 + random.below(28));
      wrong += router.lanes()->path_sl(from, to, Sl(0)) != first->path_sl(from, to, Sl(0)) ? 1 : 0;
    }
  });
  for (std::size_t sweep = 1; sweep <= 20; ++sweep)
    sweep_with(router, generate::generate(plan, {.failures = {.cables = sweep % 2}}), 2);
  EXPECT_EQ(wrong, 0U);
}

TEST(SubnetRouter, SpreadsGroupsOverTheSpines) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 2)));
  live::SubnetRouter router("", "", [](std::string_view) {});
  const std::shared_ptr<const live::Snapshot> snapshot = sweep_with(router, fabric).goal;
  const std::array leaves{fabric.endpoint(fabric.hosts().front()).home,
                          fabric.endpoint(hosts_by_name(fabric).back()).home};
  ASSERT_NE(leaves[0], leaves[1]);
  std::set<SwitchId> crossed;
  for (std::size_t group = 0; group < 8; ++group) {
    for (const PortId port : snapshot->multicast_cables(leaves, kFirstMulticastLid + group))
      crossed.insert(fabric.peer_switch(port));
  }
  EXPECT_EQ(crossed.size(), 2U + 4);
}

TEST(SubnetRouter, PutsOffADrainThatWouldDropPacketsUntilThatIsAllowed) {
  const TempDir dir;
  const Fabric ring = generate::generate(generate::torus({8}, 1));
  RouterLog log;
  live::SubnetRouter router(dir.write("options", "avoid sw0:2\n"), "", log.sink());
  const ForwardingTables first = sweep_with(router, ring).goal->routing().tables;
  dir.write("options", "avoid sw5:2\n");
  EXPECT_TRUE(sweep_with(router, ring).goal->routing().tables == first);
  EXPECT_THAT(log.take(), HasSubstr("put off the change of `avoid`"));
  dir.write("options", "avoid sw5:2\nallow_drops yes\nthreads 1\n");
  EXPECT_THAT(sweep_with(router, ring).drained, Contains(HasSubstr("safe to power off")));
  EXPECT_THAT(log.take(), HasSubstr("with a pause for"));
}

TEST(SubnetRouter, MovesNoWorkingRouteWhileASwitchHasNotSaidWhatItHolds) {
  const generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(8, 2));
  RouterLog log;
  live::SubnetRouter router("", "", log.sink());
  sweep_with(router, generate::generate(plan, {.failures = {.cables = 2}}));
  router.conclude(router.route_sweep({generate::generate(plan)}));
  EXPECT_THAT(log.take(), testing::ContainsRegex("moved: 0 .*unproven transition"));
  sweep_with(router, generate::generate(plan));
  EXPECT_THAT(log.take(), testing::ContainsRegex("moved: [1-9].*hitless"));
}

TEST(SubnetRouter, GoesOnFromTheStageAtWhichASweepEnded) {
  const TempDir dir;
  const Fabric torus = generate::generate(generate::torus({6, 3}, 1));
  for (const bool is_blind : {false, true}) {
    live::SubnetRouter router(dir.write("options", ""), "", [](std::string_view) {});
    const Routing first = sweep_with(router, torus, 2).goal->routing();
    dir.write("options", "lanes 1\navoid sw1.1:2\n");
    const live::Rollout cut_short = router.route_sweep({.fabric = torus, .lanes = 2, .held = first.tables});
    const pipeline::UpdateStage& stage = cut_short.update.value().stages.at(0);
    ASSERT_FALSE(stage.sets_lanes);
    router.begin_stage(cut_short, stage);
    ForwardingTables held = first.tables;
    apply_delta(stage.entries, held);

    const live::Rollout next =
        router.route_sweep({.fabric = torus, .lanes = 2, .held = is_blind ? std::nullopt : std::optional(held)});
    EXPECT_EQ(router.lanes()->for_routes(), 2U);
    EXPECT_EQ(next.goal->routing().tables == held, is_blind);
    EXPECT_EQ(next.update && next.update->is_hitless(), !is_blind);
    EXPECT_EQ(next.drained.empty(), is_blind);
  }
}

TEST(PluginState, LeavesASeedThatItHasNotRead) {
  const TempDir dir;
  const generate::Blueprint plan = generate::torus({4, 3}, 1);
  {
    live::SubnetRouter router("", dir / "state", [](std::string_view) {});
    sweep_with(router, generate::generate(plan));
    ASSERT_EQ(
        run_ibweave({"route", dir.write("f", topology_text(generate::generate(plan))), "-o", dir / "state"}).status, 0);
    sweep_with(router, generate::generate(plan, {.failures = {.cables = 1}}));
  }
  EXPECT_TRUE(std::filesystem::exists(dir / "state/opensm-lfts.dump"));
}

TEST(SubnetRouter, KeepsRoutesOffASwitchWhoseTableIsTooSmall) {
  const Fabric fabric = generate::generate(generate::fat_tree(generate::full_tree_shape(8, 2)));
  const SwitchId spine = fabric.as_switch(NameIndex(fabric).node("spine2"));
  RouterLog log;
  live::SubnetRouter router("", "", log.sink());
  const LinkLoads loads =
      count_routes(fabric, router.route_sweep({.fabric = fabric, .too_small = {spine}}).goal->routing().tables);
  for (const PortId port : fabric.ports(spine)) EXPECT_EQ(loads[port], 0U);
  EXPECT_THAT(log.take(), HasSubstr("beyond the tables of 1 switch, such as \"spine2\""));
}

TEST(PluginState, IsKeptApartForTwoSubnetsWhicheverStartsFirst) {
  const TempDir dir;
  const std::array fabrics{generate::generate(generate::torus({4}, 1), {.seed = 1}),
                           generate::generate(generate::torus({5}, 1), {.seed = 2})};
  RouterLog log;
  for (const std::size_t subnet : {0U, 1U, 1U, 0U}) {
    live::SubnetRouter router("", dir / "state", log.sink());
    sweep_with(router, fabrics.at(subnet), 1, Guid{subnet + 1});
  }
  EXPECT_THAT(log.take(),
              testing::ContainsRegex("first sweep.*another subnet's.*first sweep.*restart with.*restart with"));
  EXPECT_EQ(run_ibweave({"check", dir.write("f", topology_text(fabrics[0])), dir / "state", "--all"}).status, 0);
}

TEST(PluginState, OfFormat1IsReadWholeAndThenReplaced) {
  const TempDir dir;
  std::filesystem::copy(source_path("tests/cases/route-format-1"), dir / "state");
  const Fabric fabric = fabric_of(dir.read("state/fabric.topo"));
  const auto read = [&] {
    Warnings ignored;
    return formats::read_routing(fabric, {dir / "state"}, ignored).routing;
  };
  const auto text_of = [&](const Routing& routing) {
    const TempDir folder;
    write_routing(folder, fabric, {routing.tables, routing.path_sls, routing.sl2vl});
    return folder.read("opensm-lfts.dump") + folder.read("path-sl.dump") + folder.read("sl2vl.dump");
  };
  const Routing old = read();
  {
    live::SubnetRouter router("", dir / "state", [](std::string_view) {});
    sweep_with(router, fabric, 8);
  }
  EXPECT_FALSE(std::filesystem::exists(dir / "state/opensm-lfts.dump"));
  EXPECT_EQ(text_of(read()), text_of(old));
  EXPECT_EQ(read().host_order, old.host_order);
}

TEST(PluginState, IsRefusedIfDamagedAnywhereOrOfALaterRelease) {
  const TempDir dir;
  const Fabric fabric = generate::generate(generate::torus({10}, 1));
  const Routing routing = engines::route_auto(fabric, {.lanes = 2}).routing;
  const std::string bytes =
      collect([&](const formats::TextSink& out) { formats::write_state("x", fabric, routing, out); });
  EXPECT_TRUE(formats::read_state(dir.write("whole", bytes)).routing == routing);
  for (std::size_t place = 0; place < bytes.size(); place += 7) {
    EXPECT_THROW(formats::read_state(dir.write("cut", bytes.substr(0, place))), InputError) << place;
    std::string flipped = bytes;
    flipped[place] ^= 1;
    try {
      EXPECT_TRUE(formats::read_state(dir.write("flipped", flipped)).routing == routing) << place;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("flipped"));
    }
  }
  EXPECT_THAT([&] { formats::read_state(dir.write("later", "ibweave state 3\n")); },
              testing::ThrowsMessage<InputError>(HasSubstr("later release")));
}

}  // namespace
}  // namespace ibweave::test
