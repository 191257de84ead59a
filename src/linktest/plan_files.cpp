#include "linktest/plan_files.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <map>
#include <string>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"
#include "support/text.h"

namespace ibweave::linktest {
namespace {

constexpr std::string_view kRule = "#------------------------\n";
constexpr double kMostGbps = 1e9;
constexpr std::uint64_t kResultsFormat = 2;

using Words = std::vector<std::string_view>;

/// Decimal or 0x. Data frames write 7 as 7.0.
std::optional<std::uint64_t> parse_whole(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);
  return formats::parse_hex_or_decimal(text);
}

/// Splits the rows of a table, and passes over comments, headers, titles and prompts.
class RowReader {
 public:
  RowReader(const Fabric& fabric, formats::LineScanner& scanner, std::string_view form, Warnings& warnings)
      : fabric_(fabric), scanner_(scanner), strays_(warnings), cure_(fmt::format("write rows of {}", form)) {}

  /// `on_comment` gets the words of each comment on the way.
  bool next(const std::function<void(const Words&)>& on_comment = {}) {
    while (on_comment ? next_beyond_comments(on_comment) : scanner_.next_data()) {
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

  [[nodiscard]] PlanRow row() const { return row_of(fields_); }

  [[nodiscard]] PlanRow row_of(std::span<const std::string_view> fields) const {
    const std::optional stage = parse_whole(fields[0]);
    if (!stage || *stage > UINT32_MAX) scanner_.fail(fmt::format("{} is not a stage", excerpt(fields[0])), cure_);
    return {stage.value_or(0), {fabric_.owner(host_lid(fields[1])), host_lid(fields[2])}};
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
  bool next_beyond_comments(const std::function<void(const Words&)>& on_comment) {
    for (std::size_t idle = 0; scanner_.next(); ++idle) {
      const std::string_view line = scanner_.line();
      // A spreadsheet quotes a comment that holds a comma.
      if (!line.empty() && !line.starts_with('#') && !line.starts_with("\"#")) return true;
      if (idle == kMaxIdleLines) {
        scanner_.fail(fmt::format("over {} lines in a row are blank or comments", with_commas(idle)), "remove them");
      }
      on_comment(split(line, "# \t,;\""));
    }
    return false;
  }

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
  formats::LineScanner& scanner_;
  formats::StrayLines strays_;
  std::string cure_;
  std::vector<std::string_view> fields_;
  bool started_ = false;
};

class ResultsReader {
 public:
  ResultsReader(const Fabric& fabric, std::span<const PlanRow> plan, formats::LineScanner& scanner, Warnings& warnings)
      : plan_(plan),
        scanner_(scanner),
        warnings_(warnings),
        rows_(fabric, scanner, "STAGE FROM-LID TO-LID GB/S", warnings) {
    measurements_.reserve(plan.size());
    for (const PlanRow& row : plan) {
      latest_.push_back(measurements_.size());
      measurements_.push_back({row});
    }
  }

  std::vector<Measurement> read() && {
    while (rows_.next([this](const Words& words) { read_comment(words); })) read_rate();
    if (!any_)
      scanner_.fail("the file has no result", "add a fourth column, of Gb/s, to the plan's rows; run.sh does that");
    if (!doubtful_zeros_.empty()) {
      warnings_.add({scanner_.name(), doubtful_zeros_.begin()->second},
                    "the run.sh that wrote this 0 also gave 0 to flows that it could not start; before you pull a "
                    "cable, plan again into the same folder, and run run.sh --retry-failed");
    }
    return std::move(measurements_);
  }

 private:
  void read_rate() {
    rows_.require_columns(3, 4);
    const std::size_t place = place_of(rows_.row());
    const std::optional gbps = rows_.rate();
    if (!gbps) return warnings_.add(scanner_.location(), "the row has no rate");
    Measurement& measurement = renew(place);
    measurement.gbps = gbps;
    if (*gbps == 0) measurement.failed_once = false;
    if (scanner_.line_is_unfinished())
      warnings_.add(scanner_.location(), "the line has no end, so its rate may be cut short");
    if (*gbps == 0 && format_ == 1 && from_run_script_) doubtful_zeros_[latest_[place]] = scanner_.location().line;
  }

  void read_comment(const Words& words) {
    const Words format_line = {"ibweave", "linktest", "results", "format"};
    if (scanner_.location().line == 1) from_run_script_ = scanner_.line() == "# STAGE FROM-LID TO-LID GB/S";
    if (words.size() > format_line.size() && std::equal(format_line.begin(), format_line.end(), words.begin())) {
      read_format(words[format_line.size()]);
    } else if (format_ > 1 && !words.empty()) {
      if (words[0] == "round" && words.size() == 2) read_round(words[1]);
      if (words[0] == "unmeasured") read_gap(words);
      if (words[0] == "failed_once") read_failed_try(words);
    }
  }

  void read_format(std::string_view text) {
    format_ = parse_whole(text).value_or(0);
    if (format_ >= 1 && format_ <= kResultsFormat) return;
    scanner_.fail(
        fmt::format("the results have format {}, and this ibweave reads 1 to {}", excerpt(text), kResultsFormat),
        "use the ibweave that wrote them");
  }

  void read_round(std::string_view text) {
    const std::uint64_t round = parse_whole(text).value_or(0);
    if (round < round_) {
      scanner_.fail(fmt::format("{} is not a round that can follow round {}", excerpt(text), round_),
                    "keep the lines in the order in which run.sh wrote them");
    }
    round_ = round;
  }

  void read_gap(const Words& words) {
    constexpr std::string_view kCure = "write # unmeasured STAGE FROM-LID TO-LID CAUSE, or remove the line";
    if (words.size() != 5) scanner_.fail(fmt::format("{} is not an unmeasured flow", excerpt(scanner_.line())), kCure);
    const std::size_t place = place_of(rows_.row_of(std::span(words).subspan(1)));
    const auto* const text = std::ranges::find(kGaps, words[4], &GapText::key);
    if (text == kGaps.end()) scanner_.fail(fmt::format("{} is not a known cause", excerpt(words[4])), kCure);
    renew(place).gap = text->gap;
  }

  void read_failed_try(const Words& words) {
    if (words.size() != 4) {
      scanner_.fail(fmt::format("{} is not a flow that failed once", excerpt(scanner_.line())),
                    "write # failed_once STAGE FROM-LID TO-LID, or remove the line");
    }
    in_this_round(place_of(rows_.row_of(std::span(words).subspan(1)))).failed_once = true;
  }

  [[nodiscard]] std::size_t place_of(const PlanRow& row) const {
    const auto found = std::ranges::lower_bound(plan_, row);
    if (found == plan_.end() || *found != row) {
      scanner_.fail(fmt::format("the plan has no row {}", excerpt(scanner_.line())),
                    "give the plan that these results came from");
    }
    return static_cast<std::size_t>(found - plan_.begin());
  }

  /// The measurement for a row of the plan.
  Measurement& in_this_round(std::size_t place) {
    if (!std::exchange(any_, true)) {  // the file may be a soak's last part
      for (Measurement& measurement : measurements_) measurement.round = round_;
    }
    if (measurements_[latest_[place]].round != round_) {
      latest_[place] = measurements_.size();
      measurements_.push_back({.row = plan_[place], .round = round_});
    }
    return measurements_[latest_[place]];
  }

  /// The same, without any earlier result.
  Measurement& renew(std::size_t place) {
    Measurement& measurement = in_this_round(place);
    if (measurement.gbps) warnings_.add(scanner_.location(), "the flow has an earlier result; this one counts");
    doubtful_zeros_.erase(latest_[place]);
    return measurement = {.row = plan_[place], .round = round_, .failed_once = measurement.failed_once};
  }

  std::span<const PlanRow> plan_;
  formats::LineScanner& scanner_;
  Warnings& warnings_;
  RowReader rows_;
  std::vector<Measurement> measurements_;
  std::vector<std::size_t> latest_;                    // by row of the plan: its last measurement
  std::map<std::size_t, std::size_t> doubtful_zeros_;  // by measurement: its line
  std::uint64_t format_ = 1;
  std::size_t round_ = 1;
  bool from_run_script_ = false;
  bool any_ = false;
};

}  // namespace

void write_plan(const Fabric& fabric, std::span<const PlanRow> rows, const formats::TextSink& out) {
  std::string text = "# STAGE FROM-LID TO-LID\n";
  std::size_t previous = 0;
  for (const auto& [stage, flow] : rows) {
    if (std::exchange(previous, stage) != stage) text += kRule;
    text += fmt::format("{:3} {:4} {:4}\n", stage, fabric.endpoint(flow.from).lid.index(), flow.to.index());
  }
  out(text.append(kRule));
}

std::vector<PlanRow> read_plan(const NextHops& routes, formats::LineScanner& scanner) {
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

std::vector<Measurement> read_results(const Fabric& fabric, std::span<const PlanRow> plan,
                                      formats::LineScanner& scanner, Warnings& warnings) {
  IBWEAVE_ASSERT(std::ranges::is_sorted(plan));
  return ResultsReader(fabric, plan, scanner, warnings).read();
}

}  // namespace ibweave::linktest
