#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace statstore::analyze {

// `codec` is "deflate" without a header, "gzip", "zstandard", "bzip2", or "snappy" with Avro's
// checksum. Throws kUnsupported for another, and kInvalidInput for more than `most_bytes`.
std::string Decompress(std::string_view codec, std::string_view bytes, int64_t most_bytes);

uint32_t Crc32(std::string_view bytes);

}  // namespace statstore::analyze
