// The findings that a site knows of and lives with, in a file that `lint` writes and people may thin out.
//
//   ibweave accepted findings, format 1
//   warning missing_cable 0x0002c90000000010:7,0x0002c90000000020:3  # no cable from …
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/text/line_scanner.h"
#include "formats/text/text_sink.h"
#include "lint/lint.h"

namespace ibweave::lint {

/// The worst severity that is accepted, by kind and place.
using Accepted = std::map<std::string, Severity, std::less<>>;

/// Throws InputError.
Accepted read_accepted(formats::LineScanner& scanner);
void write_accepted(const Fabric& fabric, const std::vector<LintFinding>& findings, const formats::TextSink& out);

struct Sifted {
  std::vector<LintFinding> findings;
  std::size_t accepted = 0;  ///< cases that were taken out
  std::size_t gone = 0;      ///< lines that match nothing now
};

/// A case that has become more severe, or has another state, is no longer accepted.
Sifted sift(const Fabric& fabric, const std::vector<LintFinding>& findings, const Accepted& accepted);

}  // namespace ibweave::lint
