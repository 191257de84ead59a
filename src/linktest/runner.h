// The files that run a plan: plan.csv, with a row for each flow, and run.sh, which reads it.
//
// The script is the same for every plan. Of a description, only a plain host name and device name reach the CSV.
#pragma once

#include <span>
#include <string_view>

#include "formats/text/text_sink.h"
#include "linktest/flow.h"
#include "support/error.h"
#include "tables/lanes.h"

namespace ibweave::linktest {

/// Warns of the hosts whose description gives no usable name. Their cells stay empty.
void write_plan_csv(const NextHops& routes, const PathSls& sls, std::span<const PlanRow> rows,
                    const formats::TextSink& out, Warnings& warnings);

std::string_view runner_script();

}  // namespace ibweave::linktest
