#include "analyze/readers/orc_file.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/orc_channel.h"
#include "analyze/readers/orc_worker.h"
#include "common/file_descriptor.h"

namespace statstore::analyze {
namespace {

class WorkerProcess {
 public:
  WorkerProcess() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) Refuse(errno);
    socket_ = FileDescriptor(ends[0]);
    const FileDescriptor theirs(ends[1]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    std::string name = "statstore";
    std::string argument(kOrcWorkerArgument);
    const std::array<char*, 3> arguments{name.data(), argument.data(), nullptr};
    const int error =
        posix_spawn(&id_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) Refuse(error);
  }
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  OrcChannel channel() const { return OrcChannel(socket_.get()); }

 private:
  [[noreturn]] static void Refuse(int error) {
    throw Error(ErrorCode::kFailed, "cannot start the process that reads ORC: {}",
                std::strerror(error));
  }

  FileDescriptor socket_;
  pid_t id_ = 0;
};

// Sends a request, serves the worker's reads, and returns so many answers.
std::vector<OrcChannel::Received> AskWorker(arrow::io::RandomAccessFile& file, OrcMessage request,
                                            std::span<const int64_t> numbers, size_t count) {
  thread_local std::optional<WorkerProcess> worker;
  if (!worker) worker.emplace();
  try {
    const OrcChannel channel = worker->channel();
    channel.Send(request, numbers);
    std::vector<OrcChannel::Received> answers;
    while (answers.size() < count) {
      OrcChannel::Received message = channel.Receive();
      if (message.type == OrcMessage::kBytes) {
        answers.push_back(std::move(message));
      } else if (message.type == OrcMessage::kRead && message.numbers().size() == 2) {
        const auto bytes = OrThrow(file.ReadAt(message.numbers()[0], message.numbers()[1]));
        channel.Send(OrcMessage::kBytes, std::string_view(*bytes));
      } else {
        throw Error(ErrorCode::kInvalidInput, "it is damaged, or is not ORC: {}",
                    std::string_view(*message.body));
      }
    }
    return answers;
  } catch (const Error& error) {
    // A failure may have left its memory in any state.
    worker.reset();
    if (error.code() != ErrorCode::kUnavailable) throw;
    throw Error(ErrorCode::kInvalidInput, "the ORC library crashed on it; it is probably damaged");
  }
}

// Lists and maps have the same buffers, so that both can be taken for lists.
std::shared_ptr<arrow::Field> WithoutText(const std::shared_ptr<arrow::Field>& field) {
  const arrow::Type::type type = field->type()->id();
  if (type == arrow::Type::STRING) return field->WithType(arrow::binary());
  arrow::FieldVector members;
  for (const auto& member : field->type()->fields()) members.push_back(WithoutText(member));
  if (type == arrow::Type::STRUCT) return field->WithType(arrow::struct_(members));
  const bool is_list = type == arrow::Type::LIST || type == arrow::Type::MAP;
  return is_list ? field->WithType(arrow::list(members.at(0))) : field;
}

}  // namespace

OrcFile::OrcFile(std::shared_ptr<arrow::io::RandomAccessFile> file) : file_(std::move(file)) {
  const auto answers =
      AskWorker(*file_, OrcMessage::kOpen, std::array{OrThrow(file_->GetSize())}, 3);
  tail_ = answers[0].body->ToString();
  arrow::io::BufferReader schema(answers[1].body);
  arrow::ipc::DictionaryMemo none;
  schema_ = OrThrow(arrow::ipc::ReadSchema(&schema, &none));
  const auto stripes = answers[2].body->span_as<OrcStripe>();
  stripes_.assign(stripes.begin(), stripes.end());
}

void OrcFile::Seek(const OrcStripe& stripe, int64_t batch_rows, const std::vector<int>& columns) {
  std::vector<int64_t> numbers{stripe.first_row, batch_rows};
  arrow::FieldVector fields;
  for (const int column : columns) {
    numbers.push_back(column);
    fields.push_back(WithoutText(schema_->field(column)));
  }
  batch_schema_ = arrow::schema(std::move(fields));
  AskWorker(*file_, OrcMessage::kSeek, numbers, 1);
}

std::shared_ptr<arrow::RecordBatch> OrcFile::Next() {
  const auto bytes = AskWorker(*file_, OrcMessage::kNext, {}, 1)[0].body;
  if (bytes->size() == 0) return nullptr;
  arrow::io::BufferReader reader(bytes);
  auto batch =
      OrThrow(arrow::ipc::ReadRecordBatch(batch_schema_, nullptr, {.use_threads = false}, &reader));
  OrThrow(batch->ValidateFull());
  return batch;
}

}  // namespace statstore::analyze
