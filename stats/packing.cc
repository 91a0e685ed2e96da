#include "stats/packing.h"

#include <zstd.h>

#include "common/error.h"

namespace statstore {

std::string Pack(std::string_view header, std::string_view plain) {
  std::string frame(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), plain.data(), plain.size(), 1);
  if (ZSTD_isError(size) != 0) {
    throw Error(ErrorCode::kFailed, "cannot compress statistics: {}", ZSTD_getErrorName(size));
  }
  return std::string(header).append(frame, 0, size);
}

std::optional<std::string> Unpack(std::string_view header, std::string_view packed,
                                  size_t most_bytes) {
  if (!packed.starts_with(header)) return std::nullopt;
  packed.remove_prefix(header.size());
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > most_bytes) return std::nullopt;
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), size, packed.data(), packed.size()) != size)
    return std::nullopt;
  return plain;
}

}  // namespace statstore
