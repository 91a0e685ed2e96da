#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace arrow::io {
class InputStream;
class RandomAccessFile;
}  // namespace arrow::io

namespace statstore::analyze {

// Also the limit of a CSV record that spans lines.
inline constexpr size_t kMaxLineBytes = size_t{16} << 20;

// Whether some engine would decompress a file of this name.
bool IsCompressedName(std::string_view name);

// The lines of a text file, as Hadoop finds them: LF, CR and CRLF end a line, the last needs no
// end, and a UTF-8 byte order mark is not part of the first.
class LineReader {
 public:
  // Reads the lines that start at `begin` or later and before `end`, or all the lines of a
  // compressed file. The name's suffix tells the compression.
  LineReader(const std::shared_ptr<arrow::io::RandomAccessFile>& file, std::string_view name,
             int64_t begin, int64_t end);

  // The line is valid until the next call. Throws kInvalidInput for one beyond kMaxLineBytes.
  std::optional<std::string_view> Next();

  // Where the last line started, in the uncompressed bytes.
  int64_t line_offset() const { return line_offset_; }

 private:
  // Drops what was read and appends a block. Returns false at the end of the file.
  bool Fill();

  std::shared_ptr<arrow::io::InputStream> stream_;
  int64_t end_;
  std::string buffer_;
  int64_t buffer_offset_ = 0;
  // Places in the buffer. The last two are its size when it has no such character left.
  size_t unread_ = 0;
  size_t next_feed_ = 0;
  size_t next_return_ = 0;
  int64_t line_offset_ = 0;
};

// Turns lines of some encoding into UTF-8.
class LineDecoder {
 public:
  // Throws kUnsupported for an encoding that the system does not know.
  explicit LineDecoder(const std::string& encoding);

  // Valid until the next call. Throws kInvalidInput for bytes that the encoding does not have.
  std::string_view Decode(std::string_view line);

 private:
  const std::string encoding_;
  std::shared_ptr<void> converter_;
  std::string decoded_;
};

}  // namespace statstore::analyze
