// The structures of src/support, on their own.
#include <atomic>
#include <locale>
#include <optional>

#include <fcntl.h>
#include <gmock/gmock.h>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/id.h"
#include "support/matrix.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/text.h"
#include "support/votes.h"

namespace ibweave::test {
namespace {

using ByteId = Id<struct ByteIdTag, std::uint8_t>;

TEST(SupportIds, AreNoneByDefaultAndThenSortLast) {
  EXPECT_FALSE(ByteId().valid());
  EXPECT_TRUE(ByteId(0).valid() && ByteId(254).valid());
  EXPECT_EQ(ByteId(254) + 1, ByteId());
  EXPECT_LT(ByteId(254), ByteId());
  static_assert(sizeof(ByteId) == 1 && !std::is_convertible_v<std::size_t, ByteId>);
  static_assert(!std::is_constructible_v<ByteId, Id<struct OtherIdTag, std::uint8_t>>);
}

TEST(SupportIds, ComeInHalfOpenRanges) {
  const IdRange<ByteId> range(3, 6);
  EXPECT_THAT(range.to_vector(), testing::ElementsAre(ByteId(3), ByteId(4), ByteId(5)));
  EXPECT_EQ(range[2], ByteId(5));
  EXPECT_TRUE(range.contains(ByteId(3)));
  EXPECT_FALSE(range.contains(ByteId(2)) || range.contains(ByteId(6)) || range.contains(ByteId()));
  EXPECT_TRUE(IdRange<ByteId>(4, 4).empty());
  EXPECT_EQ(IdRange<ByteId>(0, 256).to_vector().size(), 256U);  // the end need not fit an id
}

TEST(SupportIds, IndexVectors) {
  IdVector<ByteId, bool> flags(2);
  EXPECT_EQ(flags.add(true), ByteId(2));
  flags[ByteId(0)] = true;
  EXPECT_THAT(std::vector(flags.begin(), flags.end()), testing::ElementsAre(true, false, true));
  flags.fill(false);
  EXPECT_TRUE((flags == IdVector<ByteId, bool>(3)));
}

TEST(SupportMatrix, KeepsItsRowsApartAndAligned) {
  for (const std::size_t columns : {1U, 63U, 64U, 65U, 128U}) {
    Matrix<std::uint16_t> matrix(3, columns, 7);
    std::ranges::fill(matrix.row(1), 9);
    for (std::size_t r = 0; r < matrix.rows(); ++r) {
      EXPECT_EQ(std::ranges::count(matrix.row(r), r == 1 ? 9 : 7), columns);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(matrix.row(r).data()) % 64, 0U);
    }
  }
}

TEST(SupportMatrix, CopiesAndComparesEveryCellOfManyTasks) {
  const Matrix<std::uint8_t> original(1500, 3001, 7);
  Matrix<std::uint8_t> copy;
  EXPECT_FALSE(copy == original);
  copy = original;
  EXPECT_TRUE(copy == original);
  copy.row(1499).back() = 8;
  EXPECT_FALSE(copy == original);
  EXPECT_EQ(original.row(1499).back(), 7);
  EXPECT_FALSE(Matrix<int>(2, 3, 0) == Matrix<int>(3, 2, 0));
  EXPECT_TRUE(Matrix<int>(0, 0, 1) == Matrix<int>());
}

TEST(SupportLoops, VisitEachIndexOnceInBlocksOfTheGivenSize) {
  for (const std::size_t count : {0U, 1U, 7U, 8U, 1000U}) {
    std::vector<std::atomic<int>> visits(count);
    parallel_blocks(count, 7, [&](std::size_t first, std::size_t last) {
      EXPECT_TRUE(first % 7 == 0 && last == std::min(first + 7, count));
      for (std::size_t i = first; i < last; ++i) ++visits.at(i);
    });
    EXPECT_EQ(std::ranges::count(visits, 1, [](const auto& visit) { return visit.load(); }), count);
  }
}

TEST(SupportLoops, RethrowWhatABodyThrows) {
  const auto body = [](std::size_t i) {
    if (i == 77) throw InputError("cause", "cure");
  };
  EXPECT_THROW(parallel_for(100, body), InputError);
}

TEST(SupportLoops, LeaveAThreadItsScratchDuringANestedLoop) {
  for (const std::size_t threads : {1U, 2U, 0U}) {
    run_with_threads(threads, [] {
      PerThread<std::vector<std::size_t>> taken([] { return std::vector<std::size_t>(); });
      parallel_for(200, [&](std::size_t i) {
        std::vector<std::size_t>& own = taken.local();
        own.push_back(i);
        parallel_for(50, [](std::size_t) { EXPECT_LT(thread_index(), thread_count()); });
        EXPECT_EQ(own.back(), i);
      });
      std::size_t total = 0;
      taken.for_each([&](const std::vector<std::size_t>& own) { total += own.size(); });
      EXPECT_EQ(total, 200U);
    });
  }
}

TEST(SupportRandom, IsSplitMix64) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xe220a8397b1dcdafU);
  EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4U);
}

TEST(SupportVotes, GoToTheGreatestOfTheMostCommon) {
  Votes<int> votes;
  EXPECT_FALSE(votes.agree(0, 1));
  for (const int value : {5, 3, 9, 5, 3}) votes.add(value);
  EXPECT_EQ(votes.winner(), 5);
  EXPECT_TRUE(votes.agree(2, 5));
  EXPECT_FALSE(votes.agree(1, 2));
}

TEST(SupportDescriptor, ClosesOnceWithItsLastOwner) {
  std::optional<Descriptor> last;
  {
    Descriptor first(open("/dev/null", O_RDONLY | O_CLOEXEC));
    last.emplace(std::move(first));
  }
  const int number = last->number();
  EXPECT_NE(fcntl(number, F_GETFD), -1);
  last.reset();
  EXPECT_EQ(fcntl(number, F_GETFD), -1);
}

TEST(SupportText, GroupsDigitsAlikeInAnyLocale) {
  struct Dots : std::numpunct<char> {
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\2"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Dots));
  EXPECT_EQ(join({with_commas(0), with_commas(999), "", with_commas(1000)}, "|"), "0|999||1,000");
  EXPECT_EQ(with_commas(UINT64_MAX), "18,446,744,073,709,551,615");
  std::locale::global(before);
}

TEST(SupportText, EscapesAllButHarmlessUtf8) {
  EXPECT_EQ(printable("a ~ë梨🎨\xef\xbb\xbf\xf4\x8f\xbf\xbf"), "a ~ë梨🎨\xef\xbb\xbf\xf4\x8f\xbf\xbf");
  EXPECT_EQ(printable(std::string("\t\x1b\x7f\0", 4)), R"( \x1b\x7f\x00)");
  EXPECT_EQ(printable("\xc2\x9b \xe2\x80\xa8"), R"(\xc2\x9b \xe2\x80\xa8)");
  // Overlong, a surrogate, above U+10FFFF, a lone follower, and cut short.
  EXPECT_EQ(printable("\xc1\xa1 \xed\xa0\x80 \xf4\x90\x80\x80 \x80 \xe6\xa2"),
            R"(\xc1\xa1 \xed\xa0\x80 \xf4\x90\x80\x80 \x80 \xe6\xa2)");
}

}  // namespace
}  // namespace ibweave::test
