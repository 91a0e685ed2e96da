#pragma once

#include <string>
#include <string_view>

namespace statstore {

// Sixteen bytes. They are stored, so the function is fixed.
std::string DigestOf(std::string_view text);

}  // namespace statstore
