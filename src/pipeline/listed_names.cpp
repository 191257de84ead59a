#include "pipeline/listed_names.h"

#include <fmt/core.h>

#include "fabric/limits.h"
#include "support/text.h"

namespace ibweave::pipeline {

std::vector<EndpointId> ListedNames::endpoints(std::string_view line, const Location& where,
                                               std::string_view otherwise) {
  const NameIndex& index = index_for(line, where);
  try {
    return index.endpoints(line);
  } catch (const InputError& error) {
    throw InputError(where, fmt::format("{} is not {}", excerpt(line), otherwise), error.what());
  }
}

std::vector<EndpointId> ListedNames::endpoints_if_known(std::string_view line, const Location& where) {
  const NameIndex& index = index_for(line, where);
  try {
    return index.endpoints(line);
  } catch (const InputError&) {
    return {};
  }
}

const NameIndex& ListedNames::index_for(std::string_view line, const Location& where) {
  const NameIndex& index = index_ ? *index_ : index_.emplace(fabric_);
  names_ += index.names_in(line, where).size();
  if (names_ <= kMaxNamesInFile) return index;
  throw InputError(where, fmt::format("the file has over {} names", with_commas(kMaxNamesInFile)),
                   "name each node once");
}

}  // namespace ibweave::pipeline
