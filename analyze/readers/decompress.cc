#include "analyze/readers/decompress.h"

#include <arrow/buffer.h>
#include <arrow/util/compression.h>
#include <zlib.h>

#include <map>

#include "analyze/readers/arrow_status.h"
#include "common/bytes.h"

namespace statstore::analyze {
namespace {

void CheckUnpackedSize(uint64_t size, int64_t most_bytes) {
  if (std::cmp_less_equal(size, most_bytes)) return;
  throw Error(ErrorCode::kInvalidInput, "it unpacks to more than {} MiB", most_bytes >> 20);
}

std::string DecompressSnappy(std::string_view bytes, int64_t most_bytes) {
  constexpr size_t kChecksumBytes = 4;
  // One byte stands for at most 22.
  constexpr int64_t kMostGrowth = 32;
  ByteReader in(bytes);
  const std::string_view packed = in.Take(bytes.size() - kChecksumBytes);
  const uint64_t size = ByteReader(packed).Varint();
  CheckUnpackedSize(size, most_bytes);
  std::string plain(std::min<uint64_t>(size, kMostGrowth * packed.size()), '\0');
  OrThrow(OrThrow(arrow::util::Codec::Create(arrow::Compression::SNAPPY))
              ->Decompress(std::ssize(packed), arrow::Buffer(packed).data(), std::ssize(plain),
                           reinterpret_cast<uint8_t*>(plain.data())));
  if (in.Big<uint32_t>() != Crc32(plain)) {
    throw Error(ErrorCode::kInvalidInput, "a block does not match its checksum");
  }
  return plain;
}

}  // namespace

uint32_t Crc32(std::string_view bytes) {
  return crc32_z(0, arrow::Buffer(bytes).data(), bytes.size());
}

std::string Decompress(std::string_view codec, std::string_view bytes, int64_t most_bytes) {
  static const std::map<std::string_view, arrow::Compression::type> kStreamed{
      {"deflate", arrow::Compression::GZIP},
      {"gzip", arrow::Compression::GZIP},
      {"zstandard", arrow::Compression::ZSTD},
      {"bzip2", arrow::Compression::BZ2}};
  if (codec == "snappy") return DecompressSnappy(bytes, most_bytes);
  const auto type = kStreamed.find(codec);
  if (type == kStreamed.end()) {
    throw Error(ErrorCode::kUnsupported, "statstore cannot read the compression '{}'",
                codec.substr(0, 100));
  }
  arrow::util::GZipCodecOptions options;
  if (codec == "deflate") options.gzip_format = arrow::util::GZipFormat::DEFLATE;
  const auto stream =
      OrThrow(OrThrow(arrow::util::Codec::Create(type->second, options))->MakeDecompressor());
  std::string plain;
  int64_t size = 0;
  for (;;) {
    if (size == std::ssize(plain)) {
      plain.resize(std::min(2 * size + 4 * std::ssize(bytes) + 64, most_bytes + 1));
    }
    const auto step = OrThrow(stream->Decompress(std::ssize(bytes), arrow::Buffer(bytes).data(),
                                                 std::ssize(plain) - size,
                                                 reinterpret_cast<uint8_t*>(plain.data()) + size));
    bytes.remove_prefix(step.bytes_read);
    size += step.bytes_written;
    CheckUnpackedSize(size, most_bytes);
    if (stream->IsFinished()) {
      // Python's Avro writers leave a part of zlib's checksum after a deflated block.
      if (bytes.empty() || codec == "deflate") break;
      OrThrow(stream->Reset());
    } else if (step.bytes_read == 0 && step.bytes_written == 0) {
      throw Error(ErrorCode::kInvalidInput, "its compressed data is cut short");
    }
  }
  plain.resize(size);
  return plain;
}

}  // namespace statstore::analyze
