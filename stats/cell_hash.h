// How cells are hashed, shortened and combined. Stored synopses of different tables line up by
// these rules, so they are part of the format.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/bytes.h"
#include "stats/cell.h"
#include "stats/hive_hash.h"

namespace statstore {

// A longer value is abbreviated to its first bytes and its hash, which is one byte more than this.
inline constexpr size_t kLongestWholeValue = 64;
inline constexpr size_t kAbbreviatedPrefix = kLongestWholeValue + 1 - sizeof(uint64_t);

inline bool IsAbbreviated(std::string_view kept) { return kept.size() == kLongestWholeValue + 1; }

// `hash` is the value's HiveHash.
inline void AppendAbbreviated(std::string& out, std::string_view value, uint64_t hash) {
  if (value.size() <= kLongestWholeValue) {
    out += value;
  } else {
    AppendLittle(out += value.substr(0, kAbbreviatedPrefix), hash);
  }
}

inline std::string Abbreviate(std::string_view value) {
  std::string kept;
  AppendAbbreviated(kept, value, value.size() > kLongestWholeValue ? HiveHash(value) : 0);
  return kept;
}

// In kept rows, the abbreviation of a text is followed by its rest. Only the end of that is kept if
// the text is longer than this.
inline constexpr size_t kLongestKeptText = 256;

inline void AppendWithRest(std::string& out, std::string_view value) {
  if (value.size() <= kLongestWholeValue) {
    out += value;
    return;
  }
  AppendAbbreviated(out, value, HiveHash(value));
  out += value.substr(kAbbreviatedPrefix + value.size() - std::min(value.size(), kLongestKeptText));
}

// As FormatCell, with "..." for the rest of a value that is abbreviated.
inline std::string FormatKept(const Cell& kept, const ColumnType& type) {
  const auto* bytes = std::get_if<std::string>(&kept);
  if (bytes == nullptr || !IsAbbreviated(*bytes)) return FormatCell(kept, type);
  size_t length = kAbbreviatedPrefix - 1;
  while (length > 0 && ((*bytes)[length] & 0xc0) == 0x80) --length;  // Not within a character.
  return FormatCell(bytes->substr(0, length), type) + "...";
}

// The hash of the whole value, from the form in which it is kept.
inline uint64_t HashKept(std::string_view kept) {
  return IsAbbreviated(kept) ? ByteReader(kept.substr(kAbbreviatedPrefix)).Little<uint64_t>()
                             : HiveHash(kept);
}

inline uint64_t HashCell(const Cell& kept) {
  const auto* number = std::get_if<int64_t>(&kept);
  return number != nullptr ? HiveHashInteger(*number) : HashKept(std::get<std::string>(kept));
}

// Spreads the bits of a counter or a seed.
constexpr uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

// Rows whose key has a low rank are sampled in every table, so that both sides of a join have them.
// It is quicker than the hash, as every value of a column is ranked.
constexpr uint64_t KeyRank(int64_t key) { return Scramble(static_cast<uint64_t>(key) + 1); }

inline uint64_t KeyRank(std::string_view key) {
  uint64_t rank = key.size();
  for (; key.size() > sizeof rank; key.remove_prefix(sizeof rank)) {
    rank = Scramble(rank + hive_hash::LoadBlock(&key.front()));
  }
  for (const char byte : key) rank = rank * 257 + static_cast<uint8_t>(byte);
  return Scramble(rank + 1);
}

// The value of a column group is its members' values, one after another. It is never abbreviated.
inline void AppendMember(std::string& tuple, int64_t number) {
  AppendBig(tuple, static_cast<uint64_t>(number) ^ uint64_t{1} << 63);
}

inline void AppendMember(std::string& tuple, std::string_view bytes) {
  const bool whole = bytes.size() <= kLongestWholeValue;
  tuple += static_cast<char>(whole ? bytes.size() : kLongestWholeValue + 1);
  AppendAbbreviated(tuple, bytes, whole ? 0 : HiveHash(bytes));
}

// The same for a value in the form in which it is kept.
inline void AppendKeptMember(std::string& tuple, const Cell& kept) {
  if (const auto* bytes = std::get_if<std::string>(&kept)) {
    (tuple += static_cast<char>(bytes->size())) += *bytes;
  } else {
    AppendMember(tuple, std::get<int64_t>(kept));
  }
}

// Pads a tuple that starts at `start` if it would pass for an abbreviation.
inline void EndTuple(std::string& tuple, size_t start = 0) {
  if (tuple.size() - start == kLongestWholeValue + 1) tuple += '\0';
}

inline Cell ReadMember(ByteReader& tuple, const ColumnType& type) {
  if (type.has_bytes()) return std::string(tuple.Take(tuple.Byte()));
  return static_cast<int64_t>(tuple.Big<uint64_t>() ^ uint64_t{1} << 63);
}

}  // namespace statstore
