#pragma once

/// Marks a function whose loops the compiler vectorises. It is compiled for each width, and the processor's widest
/// is chosen when the program starts. That choice is made before ThreadSanitizer is ready, so its builds go without.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define IBWEAVE_WIDE_VECTORS [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#else
#define IBWEAVE_WIDE_VECTORS
#endif
