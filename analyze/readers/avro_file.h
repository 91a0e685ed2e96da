#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analyze/readers/avro_schema.h"
#include "common/text.h"

namespace arrow::io {
class RandomAccessFile;
}

namespace statstore::analyze {

// Avro's container file: a header, and blocks of records that each end in the file's marker. Throws
// kInvalidInput for damage.
class AvroFile {
 public:
  static constexpr int64_t kMostBlockBytes = 128 << 20;

  struct Block {
    int64_t records = 0;
    // Uncompressed.
    std::string bytes;
  };

  explicit AvroFile(std::shared_ptr<arrow::io::RandomAccessFile> file);

  const Parameters& metadata() const { return metadata_; }
  const AvroType& record() const { return schema_->root(); }

  // Keeps to the blocks whose leading marker starts in these bytes. Call it before Next.
  void Confine(int64_t begin, int64_t end);
  std::optional<Block> Next();

 private:
  // So many bytes from the position on, or fewer at the end. Valid until the next call.
  std::string_view Peek(int64_t size);
  std::string_view Take(int64_t size);
  int64_t TakeLong();

  const std::shared_ptr<arrow::io::RandomAccessFile> file_;
  const int64_t size_;
  int64_t position_ = 0;
  int64_t end_;
  // What was last read of the file.
  std::string window_;
  int64_t window_start_ = 0;
  Parameters metadata_;
  std::string marker_;
  std::unique_ptr<AvroSchema> schema_;
};

}  // namespace statstore::analyze
