// ORC's encodings of bytes, bits and integers. Everything here throws kInvalidInput for a damaged
// stream, and for reading past its end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyze/readers/orc_footer.h"

namespace statstore::analyze {

// A stream's bytes, decompressed a chunk at a time.
class OrcBytes {
 public:
  OrcBytes(std::string stored, OrcCompression compression, uint64_t chunk_bytes);

  bool AtEnd() { return place_ == chunk_.size() && !NextChunk(); }
  uint8_t Next();

 private:
  bool NextChunk();

  std::string stored_;
  size_t stored_place_ = 0;
  OrcCompression compression_;
  size_t chunk_bytes_;
  std::string chunk_;
  size_t place_ = 0;
};

class OrcBits {
 public:
  explicit OrcBits(OrcBytes bytes) : bytes_(std::move(bytes)) {}
  bool Next();

 private:
  OrcBytes bytes_;
  // The bytes left in the run, and whether they are all `byte_`.
  int run_ = 0;
  bool repeats_ = false;
  uint8_t byte_ = 0;
  int bits_left_ = 0;
};

class OrcIntegers {
 public:
  enum class Sign { kUnsigned, kSigned };
  OrcIntegers(OrcBytes bytes, bool is_version_2, Sign sign)
      : bytes_(std::move(bytes)), is_version_2_(is_version_2), sign_(sign) {}
  int64_t Next();

 private:
  void ReadVersion1(uint8_t header);
  void ReadVersion2(uint8_t header);
  void ReadPatched(int width, size_t count);
  void ReadDeltas(int width, size_t count);
  uint64_t Varint();
  uint64_t WithSign(uint64_t stored) const;
  // Big-endian numbers of `width` bits each, padded to a whole byte at the end.
  std::vector<uint64_t> Unpack(int width, size_t count);

  OrcBytes bytes_;
  bool is_version_2_;
  Sign sign_;
  // Unsigned, so that sums wrap as Java's do.
  std::vector<uint64_t> run_;
  size_t place_ = 0;
};

}  // namespace statstore::analyze
