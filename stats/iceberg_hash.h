// The hashes that Iceberg fixes for a value: that of its bucket, and that of its theta sketch.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "stats/cell.h"

namespace statstore {

// The specification's single-value serialization.
std::string IcebergBytes(const Cell& cell, const ColumnType& type);

// Not for a floating-point number or a boolean.
int32_t IcebergBucket(const Cell& cell, const ColumnType& type, int32_t buckets);

// What DataSketches makes of those bytes: below 2^63.
uint64_t ThetaHash(std::string_view bytes);

}  // namespace statstore
