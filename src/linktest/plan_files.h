// ibdm's link-coverage plan, with rows of STAGE FROM-LID TO-LID, and results, which add a column of Gb/s.
//
// Readers take blanks, tabs, commas or semicolons between columns, `#` comments and a header row.
//
// After the comment "ibweave linktest results, format 2", three more have a meaning: "round N", "unmeasured STAGE
// FROM-LID TO-LID CAUSE" and "failed_once STAGE FROM-LID TO-LID". A tool that knows only format 1 thus never takes them
// for rates.
#pragma once

#include <span>
#include <vector>

#include "formats/text/line_scanner.h"
#include "formats/text/text_sink.h"
#include "linktest/locate.h"

namespace ibweave::linktest {

void write_plan(const Fabric& fabric, std::span<const PlanRow> rows, const formats::TextSink& out);

/// Throws InputError unless every flow arrives, and shares no link within its stage. The rows come sorted.
std::vector<PlanRow> read_plan(const NextHops& routes, formats::LineScanner& scanner);

/// A measurement for each row of a sorted plan, then those that later rounds mention, round by round. Of several
/// results for one flow in a round, the last counts.
std::vector<Measurement> read_results(const Fabric& fabric, std::span<const PlanRow> plan,
                                      formats::LineScanner& scanner, Warnings& warnings);

}  // namespace ibweave::linktest
