// The deletion vectors of Iceberg and Delta. Damage throws kInvalidInput.
#pragma once

#include <cstdint>
#include <roaring/roaring.hh>
#include <string_view>

namespace statstore::analyze {

// The numbers of some of a file's rows.
using RowNumbers = Roaring;

// Throws kUnsupported beyond 32 bits.
uint32_t RowNumberOf(int64_t position);

// Takes off the length in front and the checksum behind.
std::string_view UnframeVector(std::string_view framed);

// `bytes` are the magic number and the bitmap, which must hold so many rows.
RowNumbers ParseVector(std::string_view bytes, int64_t rows);

}  // namespace statstore::analyze
