#include "lint/accepted.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

constexpr std::string_view kAcceptedTitle = "ibweave accepted findings, format ";
constexpr std::uint64_t kAcceptedFormat = 1;

/// FNV-1a, since the standard library's hash may change between versions.
std::uint64_t fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

/// The ports of switches, since all formats agree on those and counts in a message change. Without any it is the hosts,
/// or else the message.
std::string accepted_key(const Fabric& fabric, LintKind kind, const LintCase& one) {
  std::set<std::string> places;
  for (const LintEnd& end : one.ends) {
    if (fabric.as_switch(fabric.find_node(end.guid)).valid())
      places.insert(fmt::format("{}:{}", to_string(end.guid), one.is_of_node ? 0 : end.port));
    if (one.is_of_node) break;
  }
  if (places.empty())
    places.insert(fmt::format(
        "{:016x}", fingerprint(one.hosts.empty() || !one.ends.empty() ? one.message : join(one.hosts, "\n"))));
  return fmt::format("{} {}{}{}", key_of(kind), join({places.begin(), places.end()}, ","), one.state.empty() ? "" : "@",
                     lower_case(first_word(one.state)));
}

}  // namespace

Accepted read_accepted(formats::LineScanner& scanner) {
  const auto read_title = [&] {
    formats::Cursor title(scanner.line());
    if (!title.take(kAcceptedTitle)) return false;
    if (title.decimal() != kAcceptedFormat)
      scanner.fail("the file has a format that this version does not know", "use a later ibweave");
    return true;
  };
  Accepted accepted;
  if (!scanner.next_data()) return accepted;
  if (!read_title())
    scanner.fail("this is no file of accepted findings", "write one with `ibweave lint --write-accept FILE`");
  while (scanner.next_data()) {
    if (read_title()) continue;  // of a file that was appended
    const std::vector<std::string_view> words = split(formats::before_comment(scanner.line()), " \t");
    const auto* const severity =
        std::ranges::find(kSeverities, words.front(), [](Severity one) { return to_string(one); });
    if (words.size() != 3 || severity == kSeverities.end()) scanner.fail_expecting("a severity, a kind and a place");
    check_port_total(accepted.size() + 1, scanner.location());
    Severity& worst =
        accepted.try_emplace(lower_case(fmt::format("{} {}", words[1], words[2])), *severity).first->second;
    worst = std::min(worst, *severity);
  }
  return accepted;
}

void write_accepted(const Fabric& fabric, const std::vector<LintFinding>& findings, const formats::TextSink& out) {
  out(fmt::format("{}{}\n# `lint --accept` leaves these out. Remove a line to hear of it again.\n", kAcceptedTitle,
                  kAcceptedFormat));
  for (const LintFinding& finding : findings) {
    if (finding.weight() == 0) continue;
    for (const LintCase& one : finding.cases)
      out(fmt::format("{} {}  # {}\n", to_string(finding.severity), accepted_key(fabric, finding.kind, one),
                      one.message));
  }
}

Sifted sift(const Fabric& fabric, const std::vector<LintFinding>& findings, const Accepted& accepted) {
  Sifted sifted;
  std::set<std::string_view> met;
  sifted.findings = keep_cases(fabric, findings, [&](const LintFinding& finding, const LintCase& one) {
    const auto found = accepted.find(accepted_key(fabric, finding.kind, one));
    if (found == accepted.end()) return true;
    met.insert(found->first);
    sifted.accepted += found->second <= finding.severity ? 1U : 0U;
    return found->second > finding.severity;
  });
  sifted.gone = accepted.size() - met.size();
  return sifted;
}

}  // namespace ibweave::lint
