// The hash that Hive feeds to its HyperLogLog: a single-lane, 64-bit variant of Murmur3.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace statstore {
namespace hive_hash {

static_assert(std::endian::native == std::endian::little);

inline constexpr uint64_t kSeed = 104729;

constexpr uint64_t MixBlock(uint64_t block) {
  return std::rotl(block * 0x87c37b91114253d5U, 31) * 0x4cf5ad432745937fU;
}

constexpr uint64_t AddBlock(uint64_t hash, uint64_t block) {
  return std::rotl(hash ^ MixBlock(block), 27) * 5 + 0x52dce729;
}

constexpr uint64_t Finish(uint64_t hash) {
  hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccdU;
  hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53U;
  return hash ^ hash >> 33;
}

inline uint64_t LoadBlock(const char* bytes) {
  uint64_t block = 0;
  std::memcpy(&block, bytes, sizeof block);
  return block;
}

}  // namespace hive_hash

inline uint64_t HiveHash(std::string_view bytes) {
  uint64_t hash = hive_hash::kSeed;
  const size_t rest = bytes.size() % 8;
  for (size_t at = 0; at + rest < bytes.size(); at += 8) {
    hash = hive_hash::AddBlock(hash, hive_hash::LoadBlock(&bytes[at]));
  }
  uint64_t tail = 0;
  if (bytes.size() < 8) {
    for (size_t i = 0; i < rest; ++i) tail |= uint64_t{static_cast<uint8_t>(bytes[i])} << 8 * i;
  } else if (rest > 0) {
    tail = hive_hash::LoadBlock(&bytes[bytes.size() - 8]) >> (64 - 8 * rest);
  }
  return hive_hash::Finish(hash ^ hive_hash::MixBlock(tail) ^ bytes.size());
}

// The hash of the number's big-endian bytes. No two numbers have the same one.
constexpr uint64_t HiveHashInteger(int64_t value) {
  return hive_hash::Finish(hive_hash::AddBlock(hive_hash::kSeed, __builtin_bswap64(value)) ^ 8);
}

constexpr uint64_t HiveHashDouble(double value) {
  return HiveHashInteger(std::bit_cast<int64_t>(value));
}

}  // namespace statstore
