#include "stats/iceberg_hash.h"

#include <bit>

#include "common/bytes.h"
#include "stats/hive_hash.h"

namespace statstore {
namespace {

// Both forms of Murmur3 stand here, so that programs that use the package need no further library.

// Takes the next bytes, and pads them with zeros.
template <typename Word>
Word TakeWord(std::string_view& bytes) {
  std::array<char, sizeof(Word)> raw{};
  bytes.remove_prefix(bytes.copy(raw.data(), raw.size()));
  return std::bit_cast<Word>(raw);
}

uint32_t Murmur32(std::string_view bytes) {
  const auto size = static_cast<uint32_t>(bytes.size());
  const auto mixed = [&] {
    return std::rotl(TakeWord<uint32_t>(bytes) * 0xcc9e2d51U, 15) * 0x1b873593U;
  };
  uint32_t hash = 0;
  while (bytes.size() >= sizeof hash) hash = std::rotl(hash ^ mixed(), 13) * 5 + 0xe6546b64U;
  hash ^= mixed() ^ size;
  hash = (hash ^ hash >> 16) * 0x85ebca6bU;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
  return hash ^ hash >> 16;
}

// The first half of the 128 bits.
uint64_t Murmur128(std::string_view bytes, uint64_t seed) {
  constexpr uint64_t kFirst = 0x87c37b91114253d5U;
  constexpr uint64_t kSecond = 0x4cf5ad432745937fU;
  const uint64_t size = bytes.size();
  const auto mixed = [&](uint64_t before, int turn, uint64_t after) {
    return std::rotl(TakeWord<uint64_t>(bytes) * before, turn) * after;
  };
  uint64_t low = seed;
  uint64_t high = seed;
  while (bytes.size() >= 2 * sizeof low) {
    low = (std::rotl(low ^ mixed(kFirst, 31, kSecond), 27) + high) * 5 + 0x52dce729;
    high = (std::rotl(high ^ mixed(kSecond, 33, kFirst), 31) + low) * 5 + 0x38495ab5;
  }
  low ^= mixed(kFirst, 31, kSecond) ^ size;
  high ^= mixed(kSecond, 33, kFirst) ^ size;
  return hive_hash::Finish(low + high) + hive_hash::Finish(low + 2 * high);
}

}  // namespace

std::string IcebergBytes(const Cell& cell, const ColumnType& type) {
  const auto* text = std::get_if<std::string>(&cell);
  if (type.kind == ValueKind::kDecimal) {
    const __int128 digits = text != nullptr ? DecodeWideDecimal(*text) : std::get<int64_t>(cell);
    return Decimal::Make(digits, type.scale).value().UnscaledBytes();
  }
  if (text != nullptr) return *text;
  const int64_t number = std::get<int64_t>(cell);
  std::string bytes;
  if (type.kind == ValueKind::kBoolean) {
    AppendLittle(bytes, static_cast<uint8_t>(number));
  } else if (type.kind == ValueKind::kFloating) {
    const double real = DecodeDouble(number);
    const double usual = std::isnan(real) ? std::numeric_limits<double>::quiet_NaN() : real;
    type.bits == 32 ? AppendLittle(bytes, static_cast<float>(usual)) : AppendLittle(bytes, usual);
  } else if (type.kind == ValueKind::kDate ||
             (type.kind == ValueKind::kInteger && type.bits < 64)) {
    AppendLittle(bytes, static_cast<int32_t>(number));
  } else {
    AppendLittle(bytes, number);
  }
  return bytes;
}

int32_t IcebergBucket(const Cell& cell, const ColumnType& type, int32_t buckets) {
  // An int and a date are hashed as a long, so that promotion keeps their buckets.
  const bool is_whole = type.kind == ValueKind::kInteger || type.kind == ValueKind::kDate;
  const std::string bytes = IcebergBytes(cell, is_whole ? ColumnType{ValueKind::kInteger} : type);
  return static_cast<int32_t>(Murmur32(bytes) & INT32_MAX) % buckets;
}

uint64_t ThetaHash(std::string_view bytes) {
  constexpr uint32_t kSeed = 9'001;
  return Murmur128(bytes, kSeed) >> 1;
}

}  // namespace statstore
