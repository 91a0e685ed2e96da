#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace statstore {

// Calls `visit` with a span of each `size` items, and of the rest.
template <typename T, typename Visit>
void ForEachPage(const std::vector<T>& items, size_t size, const Visit& visit) {
  for (size_t first = 0; first < items.size(); first += size) {
    visit(std::span(items).subspan(first, std::min(items.size() - first, size)));
  }
}

}  // namespace statstore
