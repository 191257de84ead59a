#include "support/matrix.h"

#include <cstdlib>
#include <new>

#include <sys/mman.h>

namespace ibweave {
inline namespace support {

void FreeMemory::operator()(void* memory) const { std::free(memory); }

std::unique_ptr<void, FreeMemory> allocate_large(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  const std::size_t size = (bytes / alignment + 1) * alignment;
  std::unique_ptr<void, FreeMemory> memory(std::aligned_alloc(alignment, size));
  if (!memory) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(memory.get(), size, MADV_HUGEPAGE);  // only a hint
  return memory;
}

}  // namespace support
}  // namespace ibweave
