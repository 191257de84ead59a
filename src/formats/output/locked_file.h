// Files that show whether their writer is still alive: the kernel drops an advisory lock when its holder dies. A file
// system without locks lets everyone in.
#pragma once

#include <filesystem>

#include "support/descriptor.h"

namespace ibweave::formats {

/// Waits for the only lock on the file that has this name. `flags` add to O_RDWR | O_CREAT. A failure sets errno.
Descriptor create_locked(const std::filesystem::path& path, int flags);
/// Waits until no writer holds the file. True if it is then still there, and not empty.
bool is_left_with_content(const std::filesystem::path& path);
/// Removes the file, unless its writer is or may be alive.
void remove_if_abandoned(const std::filesystem::path& path);

inline bool has_content(const Descriptor& file) { return lseek(file.number(), 0, SEEK_END) > 0; }

/// Makes the changes of names in a folder survive a crash, where the file system can.
void sync_folder(const std::filesystem::path& folder);

}  // namespace ibweave::formats
