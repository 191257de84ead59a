// Sentences about a result: which method ran and why, and anything that it could not honour.
#pragma once

#include <string>
#include <vector>

namespace ibweave {
inline namespace support {

struct Note {
  std::string text;
  /// It tells of nothing unusual, so a log can do without it.
  bool is_routine = false;

  bool operator==(const Note&) const = default;
};

using Notes = std::vector<Note>;

inline std::vector<std::string> texts_of(const Notes& notes) {
  std::vector<std::string> texts;
  for (const Note& note : notes) texts.push_back(note.text);
  return texts;
}

}  // namespace support
}  // namespace ibweave
