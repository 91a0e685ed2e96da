#include "analyze/readers/orc_worker.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/orc_channel.h"

namespace statstore::analyze {
namespace {

// Damage can also send the library into a loop. No sound batch takes this much processor time.
constexpr itimerval kTimePerRequest{.it_value = {.tv_sec = 60}};

// The worker opens nothing itself, and so needs no credentials.
class RemoteFile final : public arrow::io::RandomAccessFile {
 public:
  RemoteFile(const OrcChannel& channel, int64_t size) : channel_(channel), size_(size) {}

  arrow::Result<int64_t> GetSize() override { return size_; }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return {};
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t bytes) override {
    if (position_ < 0 || position_ > size_ || bytes < 0) {
      return arrow::Status::Invalid("an ORC stream lies outside the file");
    }
    channel_.Send(OrcMessage::kRead, std::array{position_, std::min(bytes, size_ - position_)});
    std::shared_ptr<arrow::Buffer> read = channel_.Receive().body;
    position_ += read->size();
    return read;
  }

  arrow::Result<int64_t> Read(int64_t bytes, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const auto read, Read(bytes));
    std::memcpy(out, read->data(), read->size());
    return read->size();
  }

 private:
  const OrcChannel& channel_;
  const int64_t size_;
  int64_t position_ = 0;
};

class OrcWorker {
 public:
  void Serve() {
    for (;;) {
      const OrcChannel::Received request = channel_.Receive();
      setitimer(ITIMER_PROF, &kTimePerRequest, nullptr);
      try {
        if (request.type == OrcMessage::kOpen) Open(request.numbers()[0]);
        if (request.type == OrcMessage::kSeek) Seek(request.numbers());
        if (request.type == OrcMessage::kNext) Next();
      } catch (const std::exception& error) {
        channel_.Send(OrcMessage::kFailure, error.what());
      }
    }
  }

 private:
  void Open(int64_t size) {
    batches_.reset();
    file_ = OrThrow(arrow::adapters::orc::ORCFileReader::Open(
        std::make_shared<RemoteFile>(channel_, size), arrow::default_memory_pool()));
    const auto schema = OrThrow(arrow::ipc::SerializeSchema(*OrThrow(file_->ReadSchema())));
    std::vector<int64_t> stripes;
    int64_t rows_left = file_->NumberOfRows();
    for (int64_t i = 0; i < file_->NumberOfStripes() && rows_left >= 0; ++i) {
      const auto stripe = file_->GetStripeInformation(i);
      stripes.insert(stripes.end(),
                     {stripe.offset, stripe.length, stripe.first_row_id, stripe.num_rows});
      const bool is_inside =
          stripe.offset >= 0 && stripe.length >= 0 && stripe.length <= size - stripe.offset;
      rows_left = is_inside && stripe.num_rows >= 0 ? rows_left - stripe.num_rows : -1;
    }
    if (rows_left != 0) throw Error(ErrorCode::kInvalidInput, "the ORC footer is malformed");
    channel_.Send(OrcMessage::kBytes, file_->GetSerializedFileTail());
    channel_.Send(OrcMessage::kBytes, std::string_view(*schema));
    channel_.Send(OrcMessage::kBytes, stripes);
  }

  void Seek(std::span<const int64_t> numbers) {
    OrThrow(file_->Seek(numbers[0]));
    batches_ = OrThrow(
        file_->NextStripeReader(numbers[1], std::vector<int>(numbers.begin() + 2, numbers.end())));
    channel_.Send(OrcMessage::kBytes);
  }

  void Next() {
    const auto batch = batches_ ? OrThrow(batches_->Next()) : nullptr;
    if (!batch) return channel_.Send(OrcMessage::kBytes);
    const auto bytes = OrThrow(arrow::ipc::SerializeRecordBatch(*batch, {.use_threads = false}));
    channel_.Send(OrcMessage::kBytes, std::string_view(*bytes));
  }

  const OrcChannel channel_{STDIN_FILENO};
  std::unique_ptr<arrow::adapters::orc::ORCFileReader> file_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
};

}  // namespace

void RunOrcWorker() {
  // Ctrl-C reaches the whole group, but it is for the parent to say when reading stops.
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_IGN);
  // If a damaged length makes it take all the memory, the kernel should end this process first.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  constexpr rlimit kNoCoreFile{0, 0};
  setrlimit(RLIMIT_CORE, &kNoCoreFile);
  try {
    OrcWorker().Serve();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnavailable) throw;
  }
}

}  // namespace statstore::analyze
