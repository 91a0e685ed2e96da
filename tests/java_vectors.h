// Reads tests/data/java_vectors.json for the unit tests.
#pragma once

#include <boost/algorithm/hex.hpp>
#include <boost/json.hpp>
#include <fstream>
#include <stdexcept>
#include <string>

namespace statstore {

inline const boost::json::array& JavaVectors(const char* kind) {
  static const boost::json::value kVectors = [] {
    std::ifstream file(STATSTORE_TEST_DATA "/java_vectors.json");
    return boost::json::parse(file);
  }();
  return kVectors.at(kind).as_array();
}

inline std::string BytesOf(const boost::json::value& vector) {
  return boost::algorithm::unhex(std::string(vector.at("hex").as_string()));
}

inline std::string JavaBytes(const char* kind, const char* values) {
  for (const boost::json::value& vector : JavaVectors(kind)) {
    if (vector.at("values") == values) return BytesOf(vector);
  }
  throw std::invalid_argument(values);
}

}  // namespace statstore
