// Why a flow has no result. None of these says anything about a cable.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ibweave::linktest {

enum class Gap : std::uint8_t {
  kNotRun,
  kNoName,
  kNoLogin,
  kDropped,
  kNoDevice,
  kPortNotActive,
  kNoNuma,
  kNoConnection,
  kTimeout,
  kPerftestFailed,
  kOtherLid,
};

struct GapText {
  Gap gap;
  std::string_view key;  ///< in results.txt and in JSON
  std::string_view cause;
};

inline constexpr std::array<GapText, 11> kGaps = {{
    {Gap::kNotRun, "not_run", "that the results do not mention"},
    {Gap::kNoName, "no_name", "for want of a host name in plan.csv"},
    {Gap::kNoLogin, "no_login", "since ssh or srun could not start on a host"},
    {Gap::kDropped, "dropped", "since the connection to a host was lost"},
    {Gap::kNoDevice, "no_device", "since a host did not find its adapter"},
    {Gap::kPortNotActive, "port_not_active", "since an adapter's port was not active"},
    {Gap::kNoNuma, "no_numa", "since a host could not bind to the NUMA node"},
    {Gap::kNoConnection, "no_connection", "since the two ends never connected over TCP"},
    {Gap::kTimeout, "timeout", "since time ran out at an end"},
    {Gap::kPerftestFailed, "perftest_failed", "since ib_write_bw failed on a host"},
    {Gap::kOtherLid, "other_lid", "since perftest may not work above a base LID; plan with --base-lids"},
}};

}  // namespace ibweave::linktest
