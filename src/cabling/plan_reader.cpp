#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "cabling/columns.h"
#include "cabling/plan.h"
#include "cabling/sheet.h"
#include "fabric/describe.h"
#include "fabric/limits.h"
#include "formats/text/file_kinds.h"
#include "formats/topology/fabric_file.h"
#include "formats/topology/fabric_readers.h"
#include "support/text.h"

namespace ibweave::cabling {
namespace {

/// Above the headings.
constexpr std::size_t kMostTitleRows = 200;

void add_planned(PlannedCable cable, Plan& plan) {
  if (plan.cables.size() == kMaxPlanRows)
    throw InputError(cable.origin, fmt::format("the plans have over {} rows", with_commas(kMaxPlanRows)),
                     "check the file");
  for (const PlannedEnd& end : cable.ends) {
    check_description(end.device, cable.origin);
    check_description(end.port, cable.origin);
  }
  plan.cables.push_back(std::move(cable));
}

/// "#REF!", "#NAME?" and the like.
bool is_failed_formula(std::string_view cell) {
  return cell == "#N/A" || (cell.starts_with('#') && cell.find_first_of("!? ") == cell.size() - 1);
}

/// Takes the rows of one sheet: titles, headings, and then cables.
class SheetReader {
 public:
  SheetReader(const std::vector<std::string>& chosen, Plan& plan, Warnings& warnings)
      : chosen_(chosen),
        by_place_(chosen.empty() ? std::nullopt : columns_by_place(chosen)),
        plan_(plan),
        warnings_(warnings) {}

  [[nodiscard]] bool has_columns() const { return columns_.has_value(); }

  /// False once there is no hope of headings.
  bool look_for_columns(std::span<const std::string> row, const Location& where) {
    if (by_place_) {
      if (std::ranges::all_of(*by_place_, [&](std::size_t i) { return i < row.size() && !row[i].empty(); }))
        columns_ = by_place_;
    } else {
      columns_ = columns_headed_in(row, where);
    }
    if (columns_) first_heading_ = row[columns_->front()];
    return has_columns() || ++title_rows_ < kMostTitleRows;
  }

  bool take(std::span<const std::string> row, const Location& where) {
    if (!columns_) {
      const bool goes_on = look_for_columns(row, where);
      if (!columns_ || !by_place_) return goes_on;
    }
    const PlanColumns columns = *columns_;
    std::array<std::string_view, 4> cells;
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = columns[i] < row.size() ? without_formula_guard(row[columns[i]]) : "";
    if (const auto* const failed = std::ranges::find_if(cells, is_failed_formula); failed != cells.end()) {
      warnings_.add(where, fmt::format("left out the row with {}, a formula without a result", excerpt(*failed)));
      return true;
    }
    const bool is_comment = columns[0] < row.size() && row[columns[0]].starts_with('#');
    if (!is_heading(row, cells, where) && !is_comment) take_cable(cells, where);
    return true;
  }

 private:
  [[nodiscard]] std::optional<PlanColumns> columns_headed_in(std::span<const std::string> row,
                                                             const Location& where) const {
    return chosen_.empty() ? find_columns(row, where) : find_chosen_columns(row, chosen_);
  }

  /// Joined sheets repeat their headings, perhaps in another order. A cable has digits in its ports.
  bool is_heading(std::span<const std::string> row, const std::array<std::string_view, 4>& cells,
                  const Location& where) {
    const auto has_digit = [](std::string_view cell) {
      return cell.find_first_of("0123456789") != std::string_view::npos;
    };
    if (by_place_) return !cells[1].empty() && !cells[3].empty() && !has_digit(cells[1]) && !has_digit(cells[3]);
    if ((has_digit(cells[1]) || has_digit(cells[3])) && cells[0] != first_heading_) return false;
    const std::optional found = columns_headed_in(row, where);
    if (found) columns_ = found;
    return found.has_value();
  }

  void take_cable(std::array<std::string_view, 4> cells, const Location& where) {
    if (std::ranges::all_of(cells, &std::string_view::empty)) return;
    // Also of a row that is left out: the first of a switch's may be a spare port.
    for (std::size_t end = 0; end < 2; ++end) {
      if (!cells[2 * end].empty()) last_[end] = cells[2 * end];
    }
    if (cells[1].empty() || cells[3].empty() || last_[0].empty() || last_[1].empty()) {
      const std::string_view text = *std::ranges::find(cells, false, &std::string_view::empty);
      return warnings_.add(where,
                           fmt::format("left out the row with {}, which lacks a device or a port", excerpt(text)));
    }
    if ((cells[0].empty() || cells[2].empty()) && !std::exchange(has_merged_cells_, true))
      warnings_.add(where, "taking empty devices from the row above, as in merged cells");
    add_planned({{PlannedEnd{last_[0], std::string(cells[1])}, PlannedEnd{last_[1], std::string(cells[3])}}, where},
                plan_);
  }

  const std::vector<std::string>& chosen_;
  std::optional<PlanColumns> by_place_;
  Plan& plan_;
  Warnings& warnings_;
  std::optional<PlanColumns> columns_;
  std::string first_heading_;
  std::size_t title_rows_ = 0;
  std::array<std::string, 2> last_;  // the devices that were named last
  bool has_merged_cells_ = false;
};

[[noreturn]] void fail_without_columns(std::string_view file, bool are_chosen, std::string_view text = {}) {
  constexpr std::size_t kSample = 4096;
  const std::vector<std::string_view> start = split(text.substr(0, kSample), "\n");
  const std::optional kind = formats::guess_file_kind(std::vector<std::string>(start.begin(), start.end()));
  throw InputError(
      {file, 1},
      fmt::format("no row has {}{}",
                  are_chosen ? "the columns of --plan-columns" : "headings for two devices and two ports",
                  kind ? fmt::format(", and the file seems to be {}", kind->name) : ""),
      "head them StartDevice, StartPort, EndDevice and EndPort, or give their numbers, as in --plan-columns 1,2,3,4");
}

void read_xlsx_plan(std::string_view bytes, std::string_view file, const std::vector<std::string>& columns, Plan& plan,
                    Warnings& warnings) {
  std::optional<SheetReader> sheet;
  std::vector<std::string_view> without_columns;
  std::size_t sheets = 0;
  const auto start_sheet = [&](std::string name) -> std::string_view {
    sheet.emplace(columns, plan, warnings);
    return plan.files.emplace_back(std::move(name));
  };
  read_workbook(bytes, file, start_sheet, [&](std::span<const std::string> row, const Location& where) {
    const bool had_columns = sheet->has_columns();
    if (!had_columns && (without_columns.empty() || without_columns.back().data() != where.file.data()))
      without_columns.push_back(where.file);
    const bool goes_on = sheet->take(row, where);
    if (!had_columns && sheet->has_columns()) {
      without_columns.pop_back();
      ++sheets;
    }
    return goes_on;
  });
  if (sheets == 0) fail_without_columns(file, !columns.empty());
  for (const std::string_view name : without_columns)
    warnings.add({name}, "left out this sheet, which has no columns of cables");
}

/// Nodes that a name cannot tell apart go by their GUIDs.
void add_fabric_as_plan(const FabricBuilder& builder, std::string_view file, Plan& plan, Warnings& warnings) {
  const Fabric fabric = builder.build(warnings);
  const auto end_at = [&](DraftPort port) {
    const Node& node = builder.nodes[port.node].node;
    const bool is_unnamed = has_factory_name(node) || fabric.has_namesake(fabric.find_node(node.guid));
    return PlannedEnd{is_unnamed ? to_string(node.guid) : std::string(trim(node.description)),
                      std::to_string(port.number.index())};
  };
  for (const FabricBuilder::DraftCable& cable : builder.cables) {
    if (builder.nodes[cable.near.node].is_aggregation_node || builder.nodes[cable.far.node].is_aggregation_node)
      continue;
    add_planned({{end_at(cable.near), end_at(cable.far)}, {file, cable.origin.line}, true}, plan);
  }
}

/// The one with which a row near the top has the columns; none if there is no such row.
std::optional<char> find_separator(std::string_view text, std::string_view file,
                                   const std::vector<std::string>& columns) {
  constexpr std::size_t kTop = std::size_t{1} << 20;
  std::optional<InputError> doubt;
  for (const char separator : {',', ';', '\t', '|'}) {
    Plan unused;
    Warnings none;
    SheetReader trial(columns, unused, none);
    try {
      read_csv(text.substr(0, kTop), separator, file, [&](std::span<const std::string> row, const Location& where) {
        try {
          return trial.look_for_columns(row, where) && !trial.has_columns();
        } catch (const InputError& error) {
          doubt = error;
          return false;
        }
      });
    } catch (const InputError&) {
      continue;  // quotes pair up only with the right separator
    }
    if (doubt) throw InputError(*doubt);
    if (trial.has_columns()) return separator;
  }
  return std::nullopt;
}

void read_text_plan(std::string bytes, std::string_view file, const std::vector<std::string>& columns, Plan& plan,
                    Warnings& warnings) {
  std::string text;
  bool is_a_fabric = false;
  formats::LineScanner lines(std::string(file), formats::open_text(std::move(bytes), file));
  while (lines.next()) {
    if (text.size() > kMaxSheetBytes) lines.fail("the plan has over 256 MiB", "save only the cables");
    if (lines.location().line <= kMostTitleRows && !lines.line().empty() && !lines.line().starts_with('#'))
      is_a_fabric = is_a_fabric || formats::reader_for(lines.line(), lines.buffered()) != nullptr;
    text.append(lines.raw_line()).push_back('\n');
  }
  const bool is_by_place = !columns.empty() && columns_by_place(columns);
  if (const std::optional separator = is_a_fabric && is_by_place ? std::nullopt : find_separator(text, file, columns)) {
    SheetReader sheet(columns, plan, warnings);
    return read_csv(text, *separator, file,
                    [&](std::span<const std::string> row, const Location& where) { return sheet.take(row, where); });
  }
  if (!is_a_fabric) fail_without_columns(file, !columns.empty(), text);
  formats::LineScanner scanner(std::string(file), formats::open_text(std::move(text), file));
  add_fabric_as_plan(formats::read_fabric_draft(scanner, warnings), file, plan, warnings);
}

}  // namespace

void read_plan(std::string bytes, const std::string& name, const std::vector<std::string>& columns, Plan& plan,
               Warnings& warnings) {
  const std::string_view file = plan.files.emplace_back(name);
  const std::size_t earlier = plan.cables.size();
  if (bytes.starts_with("\xd0\xcf\x11\xe0"))
    throw InputError({file}, "the file is an old .xls workbook, or has a password",
                     "save it as xlsx without one, or as CSV");
  if (is_zip(bytes)) {
    read_xlsx_plan(bytes, file, columns, plan, warnings);
  } else {
    read_text_plan(std::move(bytes), file, columns, plan, warnings);
  }
  if (plan.cables.size() == earlier)
    throw InputError({file}, "the plan has no cables", "give a row for each cable below the headings");
}

std::string read_plan_bytes(const std::string& path) {
  formats::InputFile file(path);
  std::string bytes;
  std::array<char, 1 << 16> buffer{};
  while (const std::size_t count = file.read(buffer)) {
    bytes.append(buffer.data(), count);
    if (bytes.size() > kMaxSheetBytes)
      throw InputError({formats::input_name(path)}, "the plan has over 256 MiB", "save only the cables");
  }
  return bytes;
}

}  // namespace ibweave::cabling
