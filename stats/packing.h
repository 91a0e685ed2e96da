// The envelope of our stored formats: a header that names the format and its version, and then one
// Zstandard frame.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace statstore {

std::string Pack(std::string_view header, std::string_view plain);
// Nothing for another header, for damaged bytes, and for a content of more than `most_bytes`.
std::optional<std::string> Unpack(std::string_view header, std::string_view packed,
                                  size_t most_bytes);

}  // namespace statstore
