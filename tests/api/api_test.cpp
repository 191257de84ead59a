// That a program gets from src/api what the commands print, and can watch and stop the work.
#include <functional>

#include <gmock/gmock.h>

#include "api/check.h"
#include "api/diff.h"
#include "api/flows.h"
#include "api/gen.h"
#include "api/info.h"
#include "api/linktest.h"
#include "api/lint.h"
#include "api/report.h"
#include "api/route.h"
#include "api/score.h"
#include "api/trace.h"
#include "api/update.h"
#include "api/whatif.h"
#include "testing/files.h"
#include "testing/process.h"

namespace ibweave::test {
namespace {

class ApiCalls : public testing::Test {
 protected:
  struct Call {
    std::vector<std::string> arguments;  ///< of the command that does the same
    std::function<api::Json(const api::Context&)> run;
  };

  Fabric write_and_load() {
    const Fabric made = generate::generate(generate::torus({3, 3}, 2));
    api::write_file(topology, [&](const formats::TextSink& out) { api::write_generated(made, 1, out); });
    return api::load_fabric({topology});
  }
  Routing route_and_load() {
    api::route(fabric, {.folder = tables});
    return api::load_routing(fabric, {tables});
  }

  std::vector<Call> calls() {
    using Context = const api::Context&;
    const std::string page = folder / "page.html";
    return {
        {{"info", topology}, [this](Context c) { return to_json(api::info(fabric, c)); }},
        {{"lint", topology}, [this](Context c) { return to_json(api::lint(fabric, {}, c)); }},
        {{"route", topology, "--lanes", "2"},
         [this](Context c) { return to_json(api::route(fabric, {.routing = {.lanes = 2}}, c)); }},
        {{"check", topology, tables, "--all"},
         [this](Context c) { return to_json(api::check(fabric, routing, {.all = true}, c)); }},
        {{"score", topology, tables}, [this](Context c) { return to_json(api::score(fabric, {{{tables}}}, c)); }},
        {{"diff", topology, tables, tables},
         [this](Context c) { return to_json(api::diff(fabric, routing, routing, {}, c)); }},
        {{"update", topology, tables, tables},
         [this](Context c) { return to_json(api::update(fabric, routing, routing, {}, c)); }},
        {{"trace", topology, tables, "1", "2"},
         [this](Context c) {
           return to_json(api::trace(fabric, routing, {"1", "2"}, c));
         }},
        {{"flows", topology, tables, "--from", "1,2", "--to", "3"},
         [this](Context c) {
           return to_json(api::flows(fabric, routing, {"1,2", "3"}, c));
         }},
        {{"whatif", topology, tables, "--each", "switch"},
         [this](Context c) {
           return to_json(api::whatif(fabric, {.tables = &routing, .each = analysis::PartKind::kSwitch}, c));
         }},
        {{"linktest", "plan", topology, tables, "-o", folder / "plan"},
         [this](Context c) { return to_json(api::plan_link_test(fabric, routing, {}, c)); }},
        {{"report", topology, tables, "-o", page},
         [this, page](Context c) { return to_json(api::report(fabric, {.tables = {{tables}}, .file = page}, c)); }},
    };
  }

  TempDir folder;
  std::string topology = folder / "fabric.topo";
  std::string tables = folder / "routes";
  const Fabric fabric = write_and_load();
  const Routing routing = route_and_load();
};

TEST_F(ApiCalls, GiveTheJsonThatTheCommandsPrint) {
  for (Call& call : calls()) {
    call.arguments.emplace_back("--json");
    api::Json printed = api::Json::parse(run_ibweave(call.arguments).out);
    api::Json returned = call.run({});
    for (api::Json* object : {&printed, &returned}) object->erase("seconds");
    EXPECT_EQ(returned, printed) << call.arguments[0];
  }
}

TEST_F(ApiCalls, ReportProgressAndStopWhenAsked) {
  for (const Call& call : calls()) {
    std::size_t reports = 0;
    std::stop_source source;
    const api::Context context{{source.get_token(), [&](auto...) { ++reports; }}};
    call.run(context);
    EXPECT_GT(reports, 0U) << call.arguments[0];
    source.request_stop();
    EXPECT_THROW(call.run(context), Cancelled) << call.arguments[0];
  }
}

}  // namespace
}  // namespace ibweave::test
