#include "linktest/plan_files.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/cursor.h"
#include "formats/stray_lines.h"
#include "support/text.h"

namespace ibweave {
namespace {

constexpr std::string_view kRule = "#------------------------\n";
constexpr double kMostGbps = 1e9;

/// Decimal or 0x. Data frames write 7 as 7.0.
std::optional<std::uint64_t> parse_whole(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);
  return parse_hex_or_decimal(text);
}

/// Splits the rows of a table, and passes over comments, headers, titles and prompts.
class RowReader {
 public:
  RowReader(const Fabric& fabric, LineScanner& scanner, std::string_view form, Warnings& warnings)
      : fabric_(fabric), scanner_(scanner), strays_(warnings), cure_(fmt::format("write rows of {}", form)) {}

  bool next() {
    while (scanner_.next_data()) {
      const std::string_view line = scanner_.line().substr(0, scanner_.line().find('#'));
      // Where semicolons or tabs part the columns, a comma is a decimal one.
      const bool has_columns = line.find(';') != std::string_view::npos || split(line, "\t").size() >= 4;
      fields_ = split(line, has_columns ? " \t;\"" : " \t,\"");
      if (!fields_.empty() && is_row()) return started_ = true;
      // Only a header is expected, and only at the top.
      strays_.ignore(scanner_, fields_.empty() || !started_);
    }
    return false;
  }

  void require_columns(std::size_t least, std::size_t most) const {
    if (fields_.size() >= least && fields_.size() <= most) return;
    scanner_.fail(fmt::format("{} has {}", excerpt(scanner_.line()), counted(fields_.size(), "column")), cure_);
  }

  [[nodiscard]] PlanRow row() const {
    const std::optional stage = parse_whole(fields_[0]);
    if (!stage || *stage > UINT32_MAX) scanner_.fail(fmt::format("{} is not a stage", excerpt(fields_[0])), cure_);
    return {stage.value_or(0), {fabric_.owner(host_lid(fields_[1])), host_lid(fields_[2])}};
  }

  /// None if the column is empty.
  [[nodiscard]] std::optional<double> rate() const {
    if (fields_.size() < 4) return std::nullopt;
    std::string text(fields_[3]);
    std::ranges::replace(text, ',', '.');
    double gbps = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), gbps);
    if (error != std::errc() || end != text.data() + text.size() || !(gbps >= 0 && gbps <= kMostGbps)) {
      scanner_.fail(fmt::format("{} is not a rate", excerpt(fields_[3])),
                    "give Gb/s as a number, or 0 if the flow failed");
    }
    return gbps;
  }

 private:
  /// A title may hold a number, but a row with one damaged field still has two.
  [[nodiscard]] bool is_row() const {
    const auto is_number = [](std::string_view field) { return parse_whole(field).has_value(); };
    return is_number(fields_[0]) || std::ranges::count_if(fields_, is_number) >= 2;
  }

  [[nodiscard]] Lid host_lid(std::string_view text) const {
    const std::uint64_t lid = parse_whole(text).value_or(0);
    const EndpointId owner = lid <= kMaxUnicastLid ? fabric_.owner(Lid(lid)) : EndpointId();
    if (!owner.valid() || !fabric_.endpoint(owner).is_host()) {
      scanner_.fail(fmt::format("{} is not the LID of a host", excerpt(text)),
                    "give the fabric that the plan was made for");
    }
    return Lid(lid);
  }

  const Fabric& fabric_;
  LineScanner& scanner_;
  StrayLines strays_;
  std::string cure_;
  std::vector<std::string_view> fields_;
  bool started_ = false;
};

}  // namespace

void write_plan(const Fabric& fabric, std::span<const PlanRow> rows, const TextSink& out) {
  std::string text = "# STAGE FROM-LID TO-LID\n";
  std::size_t previous = 0;
  for (const auto& [stage, flow] : rows) {
    if (std::exchange(previous, stage) != stage) text += kRule;
    text += fmt::format("{:3} {:4} {:4}\n", stage, fabric.endpoint(flow.from).lid.index(), flow.to.index());
  }
  out(text.append(kRule));
}

std::vector<PlanRow> read_plan(const Routes& routes, LineScanner& scanner) {
  constexpr std::string_view kCure = "give the fabric and tables that the plan was made for";
  const Fabric& fabric = routes.fabric();
  Warnings unheard;  // a lost row shows, as a result that the plan lacks
  std::vector<PlanRow> rows;
  std::unordered_set<std::uint64_t> taken;  // stage and link
  for (RowReader reader(fabric, scanner, "STAGE FROM-LID TO-LID, as in plan.txt", unheard); reader.next();) {
    reader.require_columns(3, 3);
    const auto& [stage, flow] = rows.emplace_back(reader.row());
    if (fabric.owner(flow.to) == flow.from) scanner.fail(name_of(fabric, flow.from) + " sends to itself", kCure);
    const std::vector<PortId> links = links_of(routes, flow);
    if (links.empty()) {
      scanner.fail(
          fmt::format("these tables have no route from {} to LID {}", name_of(fabric, flow.from), flow.to.index()),
          kCure);
    }
    for (const PortId link : links) {
      if (taken.insert(std::uint64_t{stage} << 32 | link.index()).second) continue;
      scanner.fail(fmt::format("another flow of stage {} also takes {}", stage, name_of_link(fabric, link)), kCure);
    }
  }
  if (rows.empty()) scanner.fail("the plan has no flow", "give the plan.txt of `ibweave linktest plan`");
  std::ranges::sort(rows);
  return rows;
}

std::vector<Measurement> read_results(const Fabric& fabric, std::span<const PlanRow> plan, LineScanner& scanner,
                                      Warnings& warnings) {
  std::vector<Measurement> measurements;
  measurements.reserve(plan.size());
  for (const PlanRow& row : plan) measurements.push_back({row});
  bool any = false;
  for (RowReader reader(fabric, scanner, "STAGE FROM-LID TO-LID GB/S", warnings); reader.next();) {
    reader.require_columns(3, 4);
    const PlanRow row = reader.row();
    const auto found = std::ranges::lower_bound(measurements, row, {}, &Measurement::row);
    if (found == measurements.end() || found->row != row) {
      scanner.fail(fmt::format("the plan has no row {}", excerpt(scanner.line())),
                   "give the plan that these results came from");
    }
    const std::optional gbps = reader.rate();
    if (!gbps) {
      warnings.add(scanner.location(), "the row has no rate");
      continue;
    }
    if (found->gbps) warnings.add(scanner.location(), "the flow has an earlier result; this one counts");
    if (scanner.line_is_unfinished())
      warnings.add(scanner.location(), "the line has no end, so its rate may be cut short");
    found->gbps = gbps;
    any = true;
  }
  if (!any)
    scanner.fail("the file has no result", "add a fourth column, of Gb/s, to the plan's rows; run.sh does that");
  return measurements;
}

}  // namespace ibweave
