// The answer to every question of safety, and the one rule that gives it.
#pragma once

#include <cstdint>
#include <string_view>

namespace ibweave::verify {

enum class Verdict : std::uint8_t { kSafe, kUnsafe, kUnproven };

/// A fault that is shown outweighs any open question, and what is left open is never safe.
constexpr Verdict verdict_of(bool fault_is_shown, bool question_is_open) {
  if (fault_is_shown) return Verdict::kUnsafe;
  return question_is_open ? Verdict::kUnproven : Verdict::kSafe;
}

/// The verdict on two things together.
constexpr Verdict worse(Verdict a, Verdict b) {
  return verdict_of(a == Verdict::kUnsafe || b == Verdict::kUnsafe, a != Verdict::kSafe || b != Verdict::kSafe);
}

constexpr std::string_view to_string(Verdict verdict) {
  if (verdict == Verdict::kSafe) return "safe";
  return verdict == Verdict::kUnsafe ? "unsafe" : "unproven";
}

}  // namespace ibweave::verify
