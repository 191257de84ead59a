#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

namespace {

/// A filter for the tests whose files lie in this folder; empty if there are none.
std::string filter_for(std::string_view topic) {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  std::string filter;
  for (int s = 0; s < all.total_test_suite_count(); ++s) {
    const testing::TestSuite& suite = *all.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t) {
      const testing::TestInfo& test = *suite.GetTestInfo(t);
      if (std::filesystem::path(test.file()).parent_path().filename() == topic)
        filter += std::string(suite.name()) + "." + test.name() + ":";
    }
  }
  return filter;
}

}  // namespace

int main(int argc, char** argv) {
  // Property tests see the same cases on every run, unless the caller chooses others.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  setenv("RC_PARAMS", "seed=2 max_success=30", /*replace=*/0);  // each takes twenty times as long
#else
  setenv("RC_PARAMS", "seed=1", /*replace=*/0);
#endif
  testing::InitGoogleMock(&argc, argv);
  if (argc > 1) {
    GTEST_FLAG_SET(filter, filter_for(argv[1]));
    if (GTEST_FLAG_GET(filter).empty()) return EXIT_FAILURE;
  }
  return RUN_ALL_TESTS();
}
