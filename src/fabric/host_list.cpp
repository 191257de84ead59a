#include "fabric/host_list.h"

#include <optional>

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave {
namespace {

class Expander {
 public:
  Expander(std::string_view list, const Location& where) : list_(list), where_(where) {}

  std::vector<std::string> expand() && {
    for (std::string_view rest = list_; !rest.empty();) {
      const std::size_t stop = std::min(rest.find_first_of("[],"), rest.size());
      extend({std::string(rest.substr(0, stop))});
      rest.remove_prefix(stop);
      if (rest.empty()) break;
      if (rest[0] == ',') {
        finish_item();
        rest.remove_prefix(1);
        continue;
      }
      const std::size_t close = rest.find(']');
      if (close == 0 || close == std::string_view::npos) fail("its brackets do not match");
      extend(numbers(rest.substr(1, close - 1)));
      rest.remove_prefix(close + 1);
    }
    finish_item();
    return std::move(names_);
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw InputError(where_, fmt::format("cannot read the host list {}: {}", excerpt(list_), why),
                     "write it as in node[001-016,20],store1");
  }

  void check_size(std::uint64_t names, std::uint64_t bytes_each) const {
    if (names > kMaxHostListNames - names_.size() || bytes_ + names * bytes_each > kMaxHostListBytes) {
      fail(fmt::format("it expands past the limit of {} names or {} MiB", with_commas(kMaxHostListNames),
                       kMaxHostListBytes >> 20));
    }
  }

  [[nodiscard]] std::vector<std::string> numbers(std::string_view ranges) const {
    std::vector<std::string> result;
    for (const std::string_view range : split(ranges, ",")) {
      const std::size_t dash = range.find('-');
      const std::string_view low = trim(range.substr(0, dash));
      const std::optional first = parse_unsigned(low);
      const std::optional last = dash == std::string_view::npos ? first : parse_unsigned(trim(range.substr(dash + 1)));
      if (!first || !last || *last < *first) fail(fmt::format("{} is not a rising range", excerpt(range)));
      const std::uint64_t span = std::min<std::uint64_t>(*last - *first, kMaxHostListNames);
      check_size(result.size() + span + 1, low.size());
      for (std::uint64_t n = 0; n <= span; ++n) result.push_back(fmt::format("{:0{}}", *first + n, low.size()));
    }
    if (result.empty()) fail("its brackets are empty");
    return result;
  }

  void extend(const std::vector<std::string>& suffixes) {
    check_size(item_.size() * suffixes.size(), item_.back().size() + suffixes.back().size());
    std::vector<std::string> longer;
    for (const std::string& prefix : item_) {
      for (const std::string& suffix : suffixes) longer.push_back(prefix + suffix);
    }
    item_ = std::move(longer);
  }

  void finish_item() {
    for (const std::string& name : item_) {
      if (!trim(name).empty()) bytes_ += names_.emplace_back(trim(name)).size();
    }
    item_ = {""};
  }

  std::string_view list_;
  Location where_;
  std::vector<std::string> item_{""};
  std::vector<std::string> names_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list, const Location& where) {
  return Expander(list, where).expand();
}

}  // namespace ibweave
