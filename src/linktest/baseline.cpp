#include "linktest/baseline.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/assert.h"

namespace ibweave::linktest {
namespace {

constexpr double kUsualEfficiency = 0.95;
constexpr double kLeastEfficiency = 0.7;
constexpr std::size_t kEnoughFlows = 32;  // to outvote the flows of one bad cable
constexpr double kHealthyShare = 0.7;
constexpr double kLeastNoise = 0.025;
constexpr double kLeastThreshold = 0.1;
constexpr double kMostThreshold = 0.35;
constexpr double kFalseAlarms = 1e-3;  // per run, if noise is normal
constexpr double kDeviationsPerMad = 1.4826;

double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The median of those that come near the best tenth, so that most may be slow. 0 if all flows failed.
double healthy_level(std::vector<double> shares) {
  std::erase(shares, 0.0);
  if (shares.empty()) return 0;
  const double good = quantile(shares, 0.9);
  std::erase_if(shares, [&](double share) { return share < kHealthyShare * good; });
  return quantile(shares, 0.5);
}

void measure_noise(std::span<const RateSample> samples, Baseline& baseline) {
  std::vector<double> deviations;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double share = samples[i].measured / baseline.expected[i];
    if (share >= kHealthyShare) deviations.push_back(std::abs(share - 1));
  }
  // A few samples say little of the noise, and one slow flow among them would pass for it.
  if (deviations.size() >= kEnoughFlows / 2) baseline.noise = kDeviationsPerMad * quantile(deviations, 0.5);
  const double doubt = 1 + 1 / std::sqrt(static_cast<double>(deviations.size() + 1));
  const double reach = std::sqrt(2 * std::log(static_cast<double>(samples.size()) / kFalseAlarms));
  baseline.threshold =
      std::clamp(reach * doubt * std::max(baseline.noise, kLeastNoise), kLeastThreshold, kMostThreshold);
}

}  // namespace

Baseline find_baseline(std::span<const RateSample> samples, std::optional<double> efficiency) {
  IBWEAVE_ASSERT(!samples.empty());
  const bool rates_known = samples.front().line_rate > 0;
  const auto unit = [&](const RateSample& sample) { return rates_known ? sample.line_rate : 1; };
  std::vector<double> all;
  std::map<double, std::vector<double>> by_rate;
  for (const RateSample& sample : samples) {
    all.push_back(sample.measured / unit(sample));
    by_rate[unit(sample)].push_back(all.back());
  }

  Baseline baseline;
  double level = efficiency.value_or(healthy_level(all));
  if (!efficiency && (level == 0 || (rates_known && level < kLeastEfficiency))) {
    baseline.slow_throughout = samples.size() >= kEnoughFlows;
    if (!baseline.slow_throughout) level = kUsualEfficiency;
  }
  baseline.efficiency = rates_known ? level : 0;
  // Hosts of different generations come differently near their line rate.
  std::map<double, double> levels;
  for (const auto& [rate, shares] : by_rate) {
    const double own = efficiency || shares.size() < kEnoughFlows ? 0 : healthy_level(shares);
    levels[rate] = own >= kLeastEfficiency ? own : level;
  }
  for (const RateSample& sample : samples) baseline.expected.push_back(levels[unit(sample)] * unit(sample));
  if (level > 0) measure_noise(samples, baseline);
  return baseline;
}

}  // namespace ibweave::linktest
