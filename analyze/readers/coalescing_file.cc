#include "analyze/readers/coalescing_file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/future.h>

#include <algorithm>
#include <cstring>

namespace statstore::analyze {
namespace {

using arrow::Result;
using arrow::Status;
using arrow::io::ReadRange;
using SharedBuffer = std::shared_ptr<arrow::Buffer>;

// At 50 MB/s, so many bytes take as long as a round trip of 20 ms.
constexpr int64_t kBytesPerRoundTrip = 1 << 20;
constexpr int64_t kMostBytesPerRequest = 8 << 20;

class CoalescingFile final : public arrow::io::RandomAccessFile {
 public:
  CoalescingFile(std::shared_ptr<RandomAccessFile> file, int64_t size)
      : file_(std::move(file)), size_(size) {}

  using RandomAccessFile::ReadAt;

  Status WillNeed(const std::vector<ReadRange>& ranges) override {
    if (is_small()) return Status::OK();
    std::vector<ReadRange> sorted = ranges;
    std::ranges::sort(sorted, {}, &ReadRange::offset);
    pieces_.clear();
    for (auto range = sorted.begin(); range != sorted.end();) {
      const int64_t begin = range->offset;
      int64_t end = begin;
      for (; range != sorted.end() && range->offset <= end + kBytesPerRoundTrip; ++range) {
        end = std::max(end, range->offset + range->length);
      }
      Fetch(begin, std::min(end, size_));
    }
    return Status::OK();
  }

  Result<int64_t> ReadAt(int64_t position, int64_t size, void* out) override {
    if (is_small() && pieces_.empty()) Fetch(0, size_);
    int64_t done = 0;
    size = std::min(size, size_ - position);
    for (const auto& [offset, fetched] : pieces_) {
      const int64_t skipped = position + done - offset;
      if (done >= size || skipped < 0 || skipped >= kMostBytesPerRequest) continue;
      ARROW_ASSIGN_OR_RAISE(const SharedBuffer piece, fetched.result());
      const int64_t taken = std::min(size - done, piece->size() - skipped);
      if (taken <= 0) continue;
      std::memcpy(static_cast<char*>(out) + done, piece->data() + skipped, taken);
      done += taken;
    }
    if (done >= size) return done;
    ARROW_ASSIGN_OR_RAISE(const int64_t rest, file_->ReadAt(position + done, size - done,
                                                            static_cast<char*>(out) + done));
    return done + rest;
  }

  Result<SharedBuffer> ReadAt(int64_t position, int64_t size) override {
    size = std::min(size, size_);
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size));
    ARROW_ASSIGN_OR_RAISE(const int64_t read, ReadAt(position, size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(read));
    return SharedBuffer(std::move(buffer));
  }

  Result<int64_t> GetSize() override { return size_; }

  // Reading in sequence is left to the file.
  Result<int64_t> Read(int64_t size, void* out) override { return file_->Read(size, out); }
  Result<SharedBuffer> Read(int64_t size) override { return file_->Read(size); }
  Status Seek(int64_t position) override { return file_->Seek(position); }
  Result<int64_t> Tell() const override { return file_->Tell(); }
  Status Close() override { return file_->Close(); }
  bool closed() const override { return file_->closed(); }

 private:
  bool is_small() const { return size_ <= kBytesPerRoundTrip; }

  void Fetch(int64_t begin, int64_t end) {
    for (; begin < end; begin += kMostBytesPerRequest) {
      pieces_.emplace_back(begin,
                           file_->ReadAsync(begin, std::min(kMostBytesPerRequest, end - begin)));
    }
  }

  const std::shared_ptr<RandomAccessFile> file_;
  const int64_t size_;
  // By offset, ascending.
  std::vector<std::pair<int64_t, arrow::Future<SharedBuffer>>> pieces_;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> CoalesceReads(
    std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t size) {
  return std::make_shared<CoalescingFile>(std::move(file), size);
}

}  // namespace statstore::analyze
