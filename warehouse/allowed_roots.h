#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/error.h"
#include "warehouse/location.h"

namespace statstore {

// What the server's --allowed_roots confines file operations to.
struct AllowedRoots {
  // As Location::Key gives them. None allow everything.
  std::vector<std::string> keys;

  // Throws kAccessDenied outside them.
  void Check(const Location& location) const {
    if (keys.empty()) return;
    const std::string key = location.Key();
    if (std::ranges::none_of(keys, [&](auto& root) { return key.starts_with(root); })) {
      throw Error(ErrorCode::kAccessDenied, "{} is outside the server's --allowed_roots",
                  location.ToString());
    }
  }
};

}  // namespace statstore
