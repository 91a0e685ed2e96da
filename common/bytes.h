// Reading and writing the fixed-width numbers and varints of binary formats.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace statstore {

// Reads past the end yield zeros and make ok() false for good, so a parser may check once after
// a run of reads. A loop over a count that came from the input must check on every turn.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  size_t remaining() const { return rest_.size(); }
  // Whether every read succeeded and nothing is left over.
  bool Finished() const { return ok_ && rest_.empty(); }

  std::string_view Take(size_t size) {
    if (size > rest_.size()) {
      ok_ = false;
      rest_ = {};
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  uint8_t Byte() { return Little<uint8_t>(); }

  template <typename T>
  T Little() {
    return Fixed<T>(std::endian::little);
  }

  template <typename T>
  T Big() {
    return Fixed<T>(std::endian::big);
  }

  // Seven bits per byte, low group first.
  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = Byte();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    ok_ = false;
    return 0;
  }

 private:
  template <typename T>
  T Fixed(std::endian order) {
    std::array<char, sizeof(T)> raw{};
    std::ranges::copy(Take(sizeof(T)), raw.begin());
    if (order != std::endian::native) std::ranges::reverse(raw);
    return std::bit_cast<T>(raw);
  }

  std::string_view rest_;
  bool ok_ = true;
};

template <typename T>
void AppendFixed(std::string& out, T value, std::endian order) {
  auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (order != std::endian::native) std::ranges::reverse(raw);
  out.append(raw.data(), raw.size());
}

template <typename T>
void AppendLittle(std::string& out, T value) {
  AppendFixed(out, value, std::endian::little);
}

template <typename T>
void AppendBig(std::string& out, T value) {
  AppendFixed(out, value, std::endian::big);
}

inline void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

}  // namespace statstore
