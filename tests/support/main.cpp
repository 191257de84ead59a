#include <cstdlib>

#include <gmock/gmock.h>

int main(int argc, char** argv) {
  // Property tests see the same cases on every run, unless the caller chooses others.
#ifdef __SANITIZE_ADDRESS__
  setenv("RC_PARAMS", "seed=2 max_success=30", /*replace=*/0);  // each takes twenty times as long
#else
  setenv("RC_PARAMS", "seed=1", /*replace=*/0);
#endif
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
