// ibdm's link-coverage plan, with rows of STAGE FROM-LID TO-LID, and results, which add a column of Gb/s.
//
// Readers take blanks, tabs, commas or semicolons between columns, `#` comments and a header row.
#pragma once

#include <span>
#include <vector>

#include "formats/line_scanner.h"
#include "formats/text_sink.h"
#include "linktest/locate.h"

namespace ibweave {

void write_plan(const Fabric& fabric, std::span<const PlanRow> rows, const TextSink& out);

/// Throws InputError unless every flow arrives, and shares no link within its stage. The rows come sorted.
std::vector<PlanRow> read_plan(const Routes& routes, LineScanner& scanner);

/// A measurement for each row of a sorted plan. Of several results for one flow, the last counts.
std::vector<Measurement> read_results(const Fabric& fabric, std::span<const PlanRow> plan, LineScanner& scanner,
                                      Warnings& warnings);

}  // namespace ibweave
