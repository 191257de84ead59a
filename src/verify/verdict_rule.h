// The rule of Verification::verdict, for whatever else answers safe, unsafe or unproven.
#pragma once

#include "verify/verify.h"

namespace ibweave::verify {

/// Unsafe for any fault that is shown, else unproven for anything that is left open, else safe.
constexpr Verdict verdict_of(bool has_fault, bool is_open) {
  if (has_fault) return Verdict::kUnsafe;
  return is_open ? Verdict::kUnproven : Verdict::kSafe;
}

/// The verdict on two things together.
constexpr Verdict worse(Verdict a, Verdict b) {
  return verdict_of(a == Verdict::kUnsafe || b == Verdict::kUnsafe, a != Verdict::kSafe || b != Verdict::kSafe);
}

}  // namespace ibweave::verify
