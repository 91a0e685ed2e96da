#include "analyze/readers/avro_file.h"

#include <arrow/io/interfaces.h>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/avro_value.h"
#include "analyze/readers/decompress.h"

namespace statstore::analyze {
namespace {

constexpr std::string_view kAvroMagic = "Obj\x01";
constexpr int64_t kMarkerBytes = 16;
constexpr int64_t kAvroWindowBytes = 4 << 20;
constexpr int64_t kMostHeaderBytes = 16 << 20;

}  // namespace

AvroFile::AvroFile(std::shared_ptr<arrow::io::RandomAccessFile> file)
    : file_(std::move(file)), size_(OrThrow(file_->GetSize())), end_(size_) {
  if (Peek(std::ssize(kAvroMagic)) != kAvroMagic) {
    throw Error(ErrorCode::kInvalidInput, "it is not an Avro file");
  }
  position_ = std::ssize(kAvroMagic);
  for (int64_t count = 0; (count = TakeLong()) != 0;) {
    if (count < 0) TakeLong();
    for (; count != 0; count += count < 0 ? 1 : -1) {
      const std::string key(Take(TakeLong()));
      metadata_[key] = Take(TakeLong());
      if (position_ <= kMostHeaderBytes) continue;
      throw Error(ErrorCode::kInvalidInput, "its header has more than {} MiB",
                  kMostHeaderBytes >> 20);
    }
  }
  marker_ = Take(kMarkerBytes);
  schema_ = std::make_unique<AvroSchema>(FindParameter(metadata_, "avro.schema").value_or(""));
}

std::string_view AvroFile::Peek(int64_t size) {
  size = std::min(size, size_ - position_);
  if (position_ + size > window_start_ + std::ssize(window_)) {
    window_start_ = position_;
    window_.resize(std::min(std::max(size, kAvroWindowBytes), size_ - position_));
    window_.resize(OrThrow(file_->ReadAt(position_, std::ssize(window_), window_.data())));
  }
  return std::string_view(window_).substr(position_ - window_start_, size);
}

std::string_view AvroFile::Take(int64_t size) {
  if (size > kMostBlockBytes && size <= size_) {
    throw Error(ErrorCode::kInvalidInput, "an Avro block has more than {} MiB",
                kMostBlockBytes >> 20);
  }
  const std::string_view taken = size >= 0 && size <= size_ ? Peek(size) : "";
  if (std::ssize(taken) != size) throw Error(ErrorCode::kInvalidInput, "it ends too early");
  position_ += size;
  return taken;
}

int64_t AvroFile::TakeLong() {
  constexpr int64_t kLongestVarint = 10;
  const std::string_view bytes = Peek(kLongestVarint);
  ByteReader in(bytes);
  const int64_t number = ReadAvroLong(in);
  Take(in.ok() ? static_cast<int64_t>(bytes.size() - in.remaining()) : -1);
  return number;
}

void AvroFile::Confine(int64_t begin, int64_t end) {
  end_ = end;
  if (begin <= position_ - kMarkerBytes) return;
  for (position_ = std::max(std::min(begin, size_), window_start_); position_ < end_;) {
    const std::string_view bytes = Peek(kAvroWindowBytes);
    if (const size_t found = bytes.find(marker_); found != std::string_view::npos) {
      position_ += static_cast<int64_t>(found) + kMarkerBytes;
      return;
    }
    if (std::ssize(bytes) < kAvroWindowBytes) break;
    position_ += kAvroWindowBytes - kMarkerBytes;
  }
  position_ = size_;
}

std::optional<AvroFile::Block> AvroFile::Next() {
  if (position_ == size_ || position_ - kMarkerBytes >= end_) return std::nullopt;
  Block block{.records = TakeLong()};
  const std::string_view stored = Take(TakeLong());
  const std::string_view codec = FindParameter(metadata_, "avro.codec").value_or("null");
  block.bytes = codec == "null" ? std::string(stored) : Decompress(codec, stored, kMostBlockBytes);
  if (Take(kMarkerBytes) != marker_ || block.records < 0 ||
      block.records > std::ssize(block.bytes)) {
    throw Error(ErrorCode::kInvalidInput, "the Avro block before byte {} is damaged", position_);
  }
  return block;
}

}  // namespace statstore::analyze
