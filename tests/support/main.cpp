#include <cstdlib>

#include <gmock/gmock.h>

int main(int argc, char** argv) {
  // Property tests see the same cases on every run, unless the caller chooses others.
  setenv("RC_PARAMS", "seed=1", /*replace=*/0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
