#include "formats/config/traffic_file.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "formats/config/list_files.h"
#include "formats/text/fields.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

double weight_of_row(const std::string& text, const LineScanner& scanner) {
  double weight = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), weight);
  if (error == std::errc() && end == text.data() + text.size() && weight >= 0 && weight <= kMostTrafficWeight)
    return weight;
  scanner.fail(fmt::format("{} is no weight", excerpt(text)),
               "give a number from 0 to 1e30, like 10 or 0.5, and start any heading with #");
}

}  // namespace

TrafficMatrix read_traffic(LineScanner& scanner, const HostsOfSet& hosts_of) {
  TrafficMatrix traffic;
  NameCount count;
  while (scanner.next_data()) {
    const std::vector<std::string> fields = fields_of_row(scanner.line());
    if (fields.size() != 3) {
      scanner.fail(fmt::format("expected FROM TO WEIGHT in {}", excerpt(scanner.line())),
                   "put blanks between the three, and double quotes around a name that has blanks");
    }
    const double weight = weight_of_row(unquoted_field(fields[2]), scanner);
    // A host list reads its own quotes, but a path has none.
    const auto hosts_in = [&](const std::string& set) {
      return hosts_of(set.starts_with("\"@") ? unquoted_field(set) : set, scanner.location());
    };
    TrafficRow row{hosts_in(fields[0]), hosts_in(fields[1]), weight};
    count.add(row.from.size() + row.to.size(), scanner);
    const bool has_pairs = row.from != row.to || row.from.size() > 1;
    if (weight > 0 && has_pairs) traffic.push_back(std::move(row));
  }
  if (traffic.empty()) {
    throw InputError({scanner.name()}, "no host in the file sends anything to another",
                     "write rows of FROM TO WEIGHT, like `node[001-128] store[1-4] 10`");
  }
  return traffic;
}

}  // namespace ibweave::formats
