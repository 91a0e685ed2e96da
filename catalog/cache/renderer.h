// Reads whose results are kept in the caller's own encoding, piece by piece, for as long as each
// piece is true. The callbacks run while the table's image is held, and may run more than once.
#pragma once

#include <functional>
#include <string>

#include "common/error.h"
#include "common/pages.h"

namespace statstore::catalog {

template <typename Value>
struct Renderer {
  // Equal only for renderers that give equal bytes.
  std::string form;
  // Never gives an empty string.
  std::function<std::string(Value&)> render;
};

struct RenderedList {
  size_t count = 0;
  std::string bytes;
};

// A reply's length is a signed 32-bit number in a frame, and an array's in Java.
inline constexpr size_t kMostReplyBytes = size_t{1} << 30;

inline void CheckReplySize(const std::string& bytes) {
  if (bytes.size() <= kMostReplyBytes) return;
  throw Error(ErrorCode::kFailed,
              "the reply exceeds the limit of 1 GiB; ask for fewer partitions at a time");
}

}  // namespace statstore::catalog
