#include "analyze/formats/deletion_vector.h"

#include <memory>

#include "analyze/readers/decompress.h"
#include "common/bytes.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

constexpr std::string_view kVectorMagic = "\xD1\xD3\x39\x64";
// A few bytes can name any number of rows.
constexpr int64_t kMostDeletedRows = 1'000'000'000;

[[noreturn]] void RefuseVector() {
  throw Error(ErrorCode::kInvalidInput, "a deletion vector is damaged");
}

// The library does not check that a stored bitmap is in order, which all but iterating relies on.
struct Rebuilt {
  static bool Add(uint32_t number, void* self) {
    auto& rebuilt = *static_cast<Rebuilt*>(self);
    if (number < rebuilt.least || --rebuilt.left < 0) return false;
    rebuilt.least = int64_t{number} + 1;
    rebuilt.numbers.add(number);
    return true;
  }

  int64_t left = 0;
  int64_t least = 0;
  RowNumbers numbers;
};

}  // namespace

uint32_t RowNumberOf(int64_t position) {
  if (std::in_range<uint32_t>(position)) return position;
  throw Error(ErrorCode::kUnsupported, "statstore cannot delete the row {} of a file", position);
}

std::string_view UnframeVector(std::string_view framed) {
  ByteReader in(framed);
  const std::string_view bytes = in.Take(in.Big<uint32_t>());
  if (in.Big<uint32_t>() != Crc32(bytes) || !in.Finished()) RefuseVector();
  return bytes;
}

RowNumbers ParseVector(std::string_view bytes, int64_t rows) {
  if (rows > kMostDeletedRows) {
    throw Error(ErrorCode::kUnsupported, "a deletion vector has over {} rows", kMostDeletedRows);
  }
  ByteReader in(bytes);
  if (in.Take(kVectorMagic.size()) != kVectorMagic) RefuseVector();
  Rebuilt rebuilt{.left = rows};
  // There is a bitmap for each value of the upper 32 bits.
  const auto bitmaps = in.Little<uint64_t>();
  if (bitmaps > 0) {
    RowNumberOf(int64_t{in.Little<int32_t>()} * (int64_t{1} << 32));
    const std::string_view rest = in.Take(in.remaining());
    const char* const start = std::to_address(rest.begin());
    if (bitmaps > 1 || roaring_bitmap_portable_deserialize_size(start, rest.size()) == 0) {
      RefuseVector();
    }
    const std::unique_ptr<roaring_bitmap_t, decltype(&roaring_bitmap_free)> stored(
        roaring_bitmap_portable_deserialize_safe(start, rest.size()), roaring_bitmap_free);
    if (!stored || !roaring_iterate(stored.get(), Rebuilt::Add, &rebuilt)) RefuseVector();
  }
  if (!in.ok() || rebuilt.left != 0) RefuseVector();
  return std::move(rebuilt.numbers);
}

}  // namespace statstore::analyze
