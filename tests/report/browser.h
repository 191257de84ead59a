// Acts on a report page in a headless browser, through browse.py.
#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "testing/command_test.h"

namespace ibweave::test {

/// Runs in the browser that browser() names, and is skipped without it.
class BrowserTest : public CommandTest {
 protected:
  using Steps = std::vector<nlohmann::json::array_t>;

  [[nodiscard]] virtual std::string browser() const { return "chromium"; }

  void SetUp() override {
    if (run({"sh", "-c", "command -v " + browser()}).status != 0) GTEST_SKIP() << browser() << " is not installed";
  }

  /// Writes the page for the arguments of `report`, and returns the warnings.
  std::string make_page(const Arguments& arguments) {
    const Outcome outcome = ibweave(Arguments{"report", "-o", "r.html"} + arguments);
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    return outcome.err;
  }

  /// Returns the results of the steps that have one.
  [[nodiscard]] std::vector<std::string> browse(const Steps& steps) const {
    const Outcome outcome =
        run({"python3", "-B", source_path("tests/report/browse.py"), browser(), "file://" + (dir / "r.html")},
            {.input = nlohmann::json(steps).dump()});
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    const nlohmann::json reply = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(reply.at("problems").dump(), "[]");
    std::vector<std::string> results;
    for (const nlohmann::json& result : reply.at("results")) {
      if (!result.is_null()) results.push_back(result.is_string() ? result.get<std::string>() : result.dump());
    }
    return results;
  }
};

/// An expression for whether a canvas has a pixel of the colour that another expression gives.
inline std::string has_pixel(const std::string& canvas, const std::string& colour) {
  return "((c, {r, g, b}) => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some((v, i, all) => "
         "i % 4 == 0 && v == r && all[i + 1] == g && all[i + 2] == b && all[i + 3] == 255))(byId('" +
         canvas + "'), d3.rgb(" + colour + "))";
}

/// An expression for all the words in the drawing, each between bars.
inline constexpr const char* kDrawnWords = R"((pen => {
  const [words, fillText] = [[''], pen.fillText];
  pen.fillText = text => words.push(text);
  drawOverlay();
  pen.fillText = fillText;
  drawOverlay();
  return [...words, ''].join('|');
})(CanvasRenderingContext2D.prototype))";

}  // namespace ibweave::test
