// The messages between an OrcFile and its worker process. Both are the same program, so numbers
// travel as they lie in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace arrow {
class Buffer;
}

namespace statstore::analyze {

enum class OrcMessage : int64_t {
  // To the worker. It answers each with kBytes, as often as the comment says, or with kFailure.
  kOpen,  // The file's size. Three: the file's tail, its schema, and its OrcStripes.
  kSeek,  // A stripe's first row, the rows of a batch, and columns. One, which is empty.
  kNext,  // One: the stripe's next batch, or nothing at its end.
  // From the worker, while it prepares an answer.
  kRead,     // An offset and a length. It is answered with kBytes.
  kFailure,  // The cause.
  kBytes,
};

// One end of a socket. Its functions throw kUnavailable once the other end is gone.
class OrcChannel {
 public:
  struct Received {
    OrcMessage type;
    std::shared_ptr<arrow::Buffer> body;

    std::span<const int64_t> numbers() const;
  };

  explicit OrcChannel(int socket) : socket_(socket) {}

  void Send(OrcMessage type, std::string_view body = {}) const;
  void Send(OrcMessage type, std::span<const int64_t> numbers) const;
  Received Receive() const;

 private:
  int socket_;
};

}  // namespace statstore::analyze
