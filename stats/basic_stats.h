// The statistics that Hive and Trino keep in table and partition parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/text.h"

namespace statstore {

inline constexpr const char* kNumRows = "numRows";
inline constexpr const char* kRawDataSize = "rawDataSize";
inline constexpr const char* kNumFiles = "numFiles";
inline constexpr const char* kTotalSize = "totalSize";
inline constexpr const char* kAccuracyParameter = "COLUMN_STATS_ACCURATE";

// A parameter that holds a count. Negative and malformed values mean unknown.
std::optional<int64_t> ReadCount(const Parameters& parameters, const std::string& key);

// numRows, unless it claims no rows over files that hold data, as Spark's INSERT does.
std::optional<int64_t> ReadTrustedRows(const Parameters& parameters);

// Which statistics Hive may answer queries from: the COLUMN_STATS_ACCURATE parameter.
struct Accuracy {
  bool basic = false;
  std::set<std::string> columns;

  // An unparsable parameter means that nothing is accurate.
  static Accuracy Read(const Parameters& parameters);
  // Removes the parameter when nothing is accurate.
  void Write(Parameters& parameters) const;
};

void ClearColumnFlags(Parameters& parameters, const std::vector<std::string>& columns);

// Clears the accuracy flag if the row count contradicts the size of the files.
void ClearContradictedAccuracy(Parameters& parameters);

}  // namespace statstore
