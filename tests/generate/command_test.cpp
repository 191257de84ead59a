#include <gmock/gmock.h>

#include "testing/process.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

TEST(GenCommand, WritesTheSameToAFileAsToStandardOutput) {
  const TempDir dir;
  const Arguments command = {"gen", "torus", "3x4", "--fail-cables", "12.5%", "--lmc", "1", "--link", "2xHDR"};
  ASSERT_EQ(run_ibweave(command + Arguments{"-o", dir / "f.topo"}).status, 0);
  EXPECT_EQ(run_ibweave(command).out, dir.read("f.topo"));
  EXPECT_THAT(dir.read("f.topo"), testing::AllOf(HasSubstr(" 2xHDR\n"), HasSubstr(" lmc 1 ")));
  EXPECT_THAT(run_ibweave({"route", dir / "f.topo"}).out, HasSubstr("12 switches, 12 hosts, 33 cables"));
}

TEST(GenCommand, ExplainsBadArguments) {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"gen"}, "--help"},
      {{"gen", "tree"}, "--radix"},
      {{"gen", "tree", "--radix", "8", "--up", "2"}, "exactly one description"},
      {{"gen", "torus", "4xx4"}, "not a list of sizes"},
      {{"gen", "torus", "4x"}, "not a list of sizes"},
      {{"gen", "torus", "9999x9999x9999"}, "49,151"},
      {{"gen", "torus", "4", "--fail-cables", "1.5"}, "neither a count nor a share"},
      {{"gen", "torus", "4", "--fail-cables", "nan%"}, "0 to 100"},
      {{"gen", "torus", "4", "--link", "fast"}, "4xHDR"},
      {{"gen", "rail", "--radix", "6", "--rails", "4"}, "multiple"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_THAT(run_ibweave(arguments), testing::FieldsAre(2, "", HasSubstr(message)));
  }
}

}  // namespace
}  // namespace ibweave::test
