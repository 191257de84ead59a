#include "testing/fabric_text.h"

#include <stdexcept>

#include "formats/topology/fabric_file.h"
#include "formats/topology/fabric_writers.h"
#include "support/text.h"

namespace ibweave::test {

std::string topology_text(const Fabric& fabric) {
  std::string text;
  formats::write_ibnetdiscover(fabric, "test", [&](std::string_view piece) { text += piece; });
  return text;
}

Fabric fabric_of(std::string text) {
  formats::LineScanner scanner("test.topo", formats::open_text(std::move(text)));
  Warnings ignored;
  return formats::read_fabric(scanner, ignored);
}

std::string gen_text(std::string_view arguments) {
  const std::vector<std::string_view> words = split(arguments, " ");
  const Outcome outcome = run_ibweave(Arguments{"gen"} + Arguments(words.begin(), words.end()));
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return outcome.out;
}

}  // namespace ibweave::test
