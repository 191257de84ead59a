// A fixture for commands that run in a folder of their own.
#pragma once

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "testing/process.h"

namespace ibweave::test {

class CommandTest : public testing::Test {
 protected:
  [[nodiscard]] Outcome ibweave(const Arguments& arguments) const {
    return run_ibweave(arguments, {.directory = dir.path()});
  }
  /// With --json.
  [[nodiscard]] nlohmann::json report(const Arguments& arguments, int status = 0) const {
    const Outcome outcome = ibweave(arguments + Arguments{"--json"});
    EXPECT_EQ(outcome.status, status) << outcome;
    return nlohmann::json::parse(outcome.out);
  }

  TempDir dir;
};

}  // namespace ibweave::test
