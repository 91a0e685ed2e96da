#pragma once

#include <fmt/core.h>

#include <boost/json.hpp>
#include <cmath>

namespace statstore::cli {

// Prints one answer as one line.
inline void PrintJson(const boost::json::object& answer) {
  fmt::print("{}\n", boost::json::serialize(answer));
}

template <typename T>
boost::json::value OrNull(bool is_set, const T& value) {
  return is_set ? boost::json::value(value) : nullptr;
}

// Boost writes every double with an exponent, so whole numbers are written as integers.
inline boost::json::value JsonNumber(double value) {
  if (value == std::floor(value) && std::abs(value) < 0x1p63) return static_cast<int64_t>(value);
  return value;
}

}  // namespace statstore::cli
