// A call's arguments, as a command asks for them.
#pragma once

#include <deque>
#include <span>

#include "flags/requests.h"
#include "python/call.h"

namespace ibweave::python {

/// Each keyword is taken as soon as its flag is declared.
class Invocation final : public flags::Flags {
 public:
  Invocation(const Call& call, api::Context context)
      : call_(call), unread_(call.keywords), context_(std::move(context)) {}

  [[nodiscard]] api::Context context() const override { return context_; }
  void group(const std::string& /*heading*/) override {}
  void flag(const std::string& names, bool& target, const std::string& help) override;
  void positional(const std::string& name, std::string& target, const std::string& help) override;
  void require(const std::string& /*name*/) override {}  // Python's signatures do that

  /// A keyword that is no flag of the command; empty if it is not given.
  std::string take(const std::string& key);
  /// Declares a request's flags. They must be the last, since any keyword that is left is refused.
  template <class Request>
  Request request(Request defaults = {}) {
    declare_request(*this, defaults);
    refuse_the_rest();
    return defaults;
  }
  void refuse_the_rest() const;

  [[nodiscard]] const Call& call() const { return call_; }
  /// The first of the call's fabrics, unless adopt() has replaced it.
  [[nodiscard]] const FabricPointer& held_fabric() const { return adopted_ ? adopted_ : call_.fabrics.at(0).second; }
  [[nodiscard]] const Fabric& fabric() const { return held_fabric()->fabric; }
  /// Gives the fabric the LMC of settled options.
  void adopt(const api::RoutingOptions& options);

  [[nodiscard]] const HeldTables& held_tables(std::size_t index = 0) const { return *call_.tables.at(index).second; }
  /// Those tables as they apply to fabric(), whichever state of it they are from.
  const Routing& routing(std::size_t index, bool with_groups);
  api::TableSources all_routings(verify::Assumed assumed);
  /// Takes the call's matrix, if it has one.
  void add_traffic(api::TrafficSource& traffic) const;

 private:
  void add(const Option& option, const flags::Take& take) override;
  void keep(std::shared_ptr<void> arguments) override { kept_.push_back(std::move(arguments)); }
  std::optional<std::vector<std::string>> take_values(const std::string& names);

  const Call& call_;
  std::map<std::string, std::vector<std::string>> unread_;
  api::Context context_;
  std::vector<std::shared_ptr<void>> kept_;
  FabricPointer adopted_;
  std::deque<Routing> adapted_;
};

template <class Result>
Answer answer_with(const Result& result, bool is_fine = true) {
  return {api::dump(to_json(result)), is_fine};
}

struct Entry {
  std::string_view command;  ///< that whose help describes the keywords, and after a dot, which step it is
  Answer (*run)(Invocation&);
};

/// Those that make and show fabrics, those that make and show tables, and the rest.
std::span<const Entry> fabric_entries();
std::span<const Entry> table_entries();
std::span<const Entry> command_entries();

}  // namespace ibweave::python
