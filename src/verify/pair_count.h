#pragma once

#include "verify/switch_model.h"

namespace ibweave::verify {

/// Sets the numbers of pairs and of disconnected pairs. Two adapters with planes are connected if they are in all.
void count_pairs(const SwitchModel& model, Verification& verification);

}  // namespace ibweave::verify
