#include "analyze/readers/orc_streams.h"

#include <arrow/util/compression.h>
#include <zstd.h>
#include <protozero/varint.hpp>

#include <algorithm>
#include <array>

#include "analyze/readers/arrow_status.h"
#include "common/bytes.h"

namespace statstore::analyze {
namespace {

// A chunk's header has 23 bits for its length.
constexpr uint64_t kLargestChunk = 1 << 23;
// By their five-bit codes.
constexpr std::array<int, 32> kBitWidths{1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                         12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                         23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

[[noreturn]] void RefuseStream() {
  throw Error(ErrorCode::kInvalidInput, "an ORC stream is damaged");
}

std::string Decompress(OrcCompression compression, std::string_view chunk, size_t most) {
  std::string bytes(most, '\0');
  // Arrow's zstd codec must be told the exact size.
  if (compression == OrcCompression::kZstd) {
    const size_t size = ZSTD_decompress(bytes.data(), most, chunk.data(), chunk.size());
    if (ZSTD_isError(size) != 0) RefuseStream();
    bytes.resize(size);
    return bytes;
  }
  arrow::util::GZipCodecOptions headless;
  headless.gzip_format = arrow::util::GZipFormat::DEFLATE;
  const auto codec = OrThrow(compression == OrcCompression::kZlib
                                 ? arrow::util::Codec::Create(arrow::Compression::GZIP, headless)
                                 : arrow::util::Codec::Create(compression == OrcCompression::kSnappy
                                                                  ? arrow::Compression::SNAPPY
                                                                  : arrow::Compression::LZ4));
  bytes.resize(
      OrThrow(codec->Decompress(std::ssize(chunk), reinterpret_cast<const uint8_t*>(chunk.data()),
                                std::ssize(bytes), reinterpret_cast<uint8_t*>(bytes.data()))));
  return bytes;
}

}  // namespace

OrcBytes::OrcBytes(std::string stored, OrcCompression compression, uint64_t chunk_bytes)
    : compression_(compression), chunk_bytes_(std::min(chunk_bytes, kLargestChunk)) {
  (compression == OrcCompression::kNone ? chunk_ : stored_) = std::move(stored);
}

uint8_t OrcBytes::Next() {
  if (AtEnd()) RefuseStream();
  return chunk_[place_++];
}

// A chunk's header is three bytes: its length, and in the lowest bit whether it was left as it is.
bool OrcBytes::NextChunk() {
  if (stored_place_ == stored_.size()) return false;
  ByteReader reader(std::string_view(stored_).substr(stored_place_));
  uint32_t header = reader.Little<uint16_t>();
  header |= reader.Byte() << 16;
  const std::string_view chunk = reader.Take(header >> 1);
  if (!reader.ok()) RefuseStream();
  stored_place_ = stored_.size() - reader.remaining();
  place_ = 0;
  chunk_ = (header & 1) != 0 ? std::string(chunk) : Decompress(compression_, chunk, chunk_bytes_);
  if (chunk_.empty()) RefuseStream();
  return true;
}

bool OrcBits::Next() {
  if (bits_left_ == 0) {
    const bool starts_run = run_ == 0;
    if (starts_run) {
      const uint8_t header = bytes_.Next();
      repeats_ = header < 128;
      run_ = repeats_ ? header + 3 : 256 - header;
    }
    if (starts_run || !repeats_) byte_ = bytes_.Next();
    --run_;
    bits_left_ = 8;
  }
  return (byte_ >> --bits_left_ & 1) != 0;
}

int64_t OrcIntegers::Next() {
  if (place_ == run_.size()) {
    run_.clear();
    place_ = 0;
    is_version_2_ ? ReadVersion2(bytes_.Next()) : ReadVersion1(bytes_.Next());
  }
  return static_cast<int64_t>(run_[place_++]);
}

void OrcIntegers::ReadVersion1(uint8_t header) {
  if (header >= 128) {
    for (int left = 256 - header; left > 0; --left) run_.push_back(WithSign(Varint()));
    return;
  }
  const auto step = static_cast<int8_t>(bytes_.Next());
  run_.push_back(WithSign(Varint()));
  while (std::ssize(run_) < header + 3) run_.push_back(run_.back() + step);
}

void OrcIntegers::ReadVersion2(uint8_t header) {
  enum Kind { kShortRepeat, kDirect, kPatchedBase, kDelta };
  const int kind = header >> 6;
  if (kind == kShortRepeat) {
    run_.assign((header & 7) + 3, WithSign(Unpack(8 * ((header >> 3 & 7) + 1), 1)[0]));
    return;
  }
  const int width_code = header >> 1 & 31;
  const size_t count = ((header & 1) << 8 | bytes_.Next()) + 1;
  if (kind == kPatchedBase) return ReadPatched(kBitWidths.at(width_code), count);
  if (kind == kDelta) return ReadDeltas(width_code == 0 ? 0 : kBitWidths.at(width_code), count);
  run_ = Unpack(kBitWidths.at(width_code), count);
  for (uint64_t& value : run_) value = WithSign(value);
}

// Distances from a base, of which a few get their high bits from a list of patches.
void OrcIntegers::ReadPatched(int width, size_t count) {
  const uint8_t third = bytes_.Next();
  const uint8_t fourth = bytes_.Next();
  const int base_width = 8 * ((third >> 5) + 1);
  const int patch_width = kBitWidths.at(third & 31);
  const int entry_width = patch_width + (fourth >> 5) + 1;
  if (entry_width > 64 || width == 64) RefuseStream();
  uint64_t base = Unpack(base_width, 1)[0];
  if (const uint64_t sign = uint64_t{1} << (base_width - 1); (base & sign) != 0) base = sign - base;
  run_ = Unpack(width, count);
  size_t place = 0;
  for (const uint64_t entry :
       Unpack(*std::ranges::lower_bound(kBitWidths, entry_width), fourth & 31)) {
    place += entry >> patch_width;
    if (place >= count) RefuseStream();
    run_[place] |= (entry & ((uint64_t{1} << patch_width) - 1)) << width;
  }
  for (uint64_t& value : run_) value += base;
}

// The first step has a sign, which the others share. Without a width, they all equal it.
void OrcIntegers::ReadDeltas(int width, size_t count) {
  run_.push_back(WithSign(Varint()));
  const int64_t first = protozero::decode_zigzag64(Varint());
  while (run_.size() < std::min<size_t>(count, width == 0 ? count : 2))
    run_.push_back(run_.back() + first);
  for (const uint64_t step : Unpack(width, count - run_.size()))
    run_.push_back(first < 0 ? run_.back() - step : run_.back() + step);
}

uint64_t OrcIntegers::Varint() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = bytes_.Next();
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  RefuseStream();
}

uint64_t OrcIntegers::WithSign(uint64_t stored) const {
  return sign_ == Sign::kSigned ? protozero::decode_zigzag64(stored) : stored;
}

std::vector<uint64_t> OrcIntegers::Unpack(int width, size_t count) {
  std::vector<uint64_t> values(count);
  unsigned __int128 held = 0;
  int bits = 0;
  for (uint64_t& value : values) {
    for (; bits < width; bits += 8) held = held << 8 | bytes_.Next();
    bits -= width;
    value = static_cast<uint64_t>(held >> bits);
    held &= (1U << bits) - 1;
  }
  return values;
}

}  // namespace statstore::analyze
