// Preconditions and invariants. They are checked in the sanitizers' and debugging builds, and cost nothing otherwise.
// Bad input is never their business: that is an InputError.
#pragma once

#include <cassert>

/// Where it is off, the condition must still compile, and what only it uses does not count as unused.
#ifdef NDEBUG
#define IBWEAVE_ASSERT(...) static_cast<void>(sizeof(static_cast<bool>(__VA_ARGS__)))
#else
#define IBWEAVE_ASSERT(...) assert((__VA_ARGS__))
#endif
