// Reads whose results are kept in the caller's own encoding, piece by piece, for as long as each
// piece is true. The callbacks run while the table's image is held, and may run more than once.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include "common/error.h"

namespace statstore::catalog {

template <typename Value>
struct Renderer {
  // Equal only for renderers that give equal bytes.
  std::string form;
  // Never gives an empty string.
  std::function<std::string(Value&)> render;
};

struct RenderedList {
  // A reply's length is a signed 32-bit number in a frame, and an array's in Java.
  static constexpr size_t kMostBytes = size_t{1} << 30;

  // `expected` is the number of items that the list may come to have.
  void Add(std::string_view item, size_t expected) {
    // Items are much alike, and a string that grows holds its bytes twice for a while.
    if (++count == 1) bytes.reserve(std::min(kMostBytes, item.size() * expected * 9 / 8));
    bytes += item;
    if (bytes.size() <= kMostBytes) return;
    throw Error(ErrorCode::kFailed,
                "the reply exceeds the limit of 1 GiB; ask for fewer partitions at a time");
  }

  size_t count = 0;
  std::string bytes;
};

}  // namespace statstore::catalog
