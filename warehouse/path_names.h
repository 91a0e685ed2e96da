// How partition keys and values are spelled in directory names.
#pragma once

#include <string>
#include <string_view>

namespace statstore {

// Stands for a null or empty value.
inline constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";

std::string EscapePathName(std::string_view text);
std::string UnescapePathName(std::string_view text);

}  // namespace statstore
