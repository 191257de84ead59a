// table_floor SWITCHES LIDS: prints the seconds that all cores take to fill a fresh table of that size, and to read it.
#include <atomic>
#include <cstdint>
#include <numeric>

#include <fmt/core.h>

#include "support/matrix.h"
#include "support/stopwatch.h"
#include "support/text.h"

int main(int argc, char** argv) try {
  using namespace ibweave;
  if (argc != 3) return 2;
  const std::size_t rows = parse_unsigned(argv[1]).value_or(0);
  const std::size_t columns = parse_unsigned(argv[2]).value_or(0);
  Stopwatch stopwatch;
  const Matrix<std::uint8_t> table(rows, columns, std::uint8_t{1});
  const double writing = stopwatch.lap();
  std::atomic<unsigned> sum = 0;
  parallel_for(
      rows, [&](std::size_t r) { sum += std::accumulate(table.row(r).begin(), table.row(r).end(), std::uint8_t{0}); });
  fmt::print("{} {}\n", writing, stopwatch.lap());
  return sum == rows * (columns % 256) ? 0 : 1;
} catch (const std::exception&) {
  return 2;
}
