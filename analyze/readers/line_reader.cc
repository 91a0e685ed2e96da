#include "analyze/readers/line_reader.h"

#include <arrow/io/buffered.h>
#include <arrow/io/compressed.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>
#include <iconv.h>

#include <algorithm>
#include <map>

#include "analyze/readers/arrow_status.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr size_t kTextBlockBytes = size_t{1} << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Those without a codec use Hadoop's own framing.
const std::map<std::string_view, std::optional<arrow::Compression::type>> kCodecsBySuffix{
    {".gz", arrow::Compression::GZIP},
    {".gzip", arrow::Compression::GZIP},
    {".deflate", arrow::Compression::GZIP},
    {".bz2", arrow::Compression::BZ2},
    {".zst", arrow::Compression::ZSTD},
    {".zstd", arrow::Compression::ZSTD},
    {".snappy", std::nullopt},
    {".lz4", std::nullopt},
    {".lzo", std::nullopt},
    {".lzo_deflate", std::nullopt}};

std::string SuffixOf(std::string_view name) {
  return Lower(name.substr(std::min(name.rfind('.'), name.size())));
}

std::shared_ptr<arrow::io::InputStream> Decompress(
    const std::shared_ptr<arrow::io::InputStream>& stream, std::string_view suffix) {
  const auto type = kCodecsBySuffix.at(suffix);
  if (!type) {
    throw Error(ErrorCode::kUnsupported,
                "text compressed as {} cannot be read; gzip, deflate, bzip2 and zstd can", suffix);
  }
  // The stream takes a decompressor from the codec, and does not use the codec again.
  const auto codec = OrThrow(arrow::util::Codec::Create(*type));
  // Arrow asks for 64 KB at a time, and on an object store each would be a request.
  const auto buffered = OrThrow(arrow::io::BufferedInputStream::Create(
      kTextBlockBytes, arrow::default_memory_pool(), stream));
  return OrThrow(arrow::io::CompressedInputStream::Make(codec.get(), buffered));
}

}  // namespace

bool IsCompressedName(std::string_view name) { return kCodecsBySuffix.contains(SuffixOf(name)); }

LineReader::LineReader(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                       std::string_view name, int64_t begin, int64_t end)
    : end_(end), buffer_offset_(std::max<int64_t>(begin - 1, 0)) {
  const int64_t length = OrThrow(file->GetSize()) - buffer_offset_;
  stream_ = OrThrow(arrow::io::RandomAccessFile::GetStream(file, buffer_offset_, length));
  if (IsCompressedName(name)) {
    stream_ = Decompress(stream_, SuffixOf(name));
    end_ = INT64_MAX;
  }
  // The line that the byte before `begin` is part of, or ends, belongs to an earlier split.
  if (begin > 0) Next();
}

bool LineReader::Fill() {
  buffer_.erase(0, unread_);
  buffer_offset_ += static_cast<int64_t>(unread_);
  unread_ = 0;
  const size_t kept = buffer_.size();
  // Small files are common, and should not pay for a whole block.
  const size_t wanted = buffer_offset_ + kept == 0 ? kTextBlockBytes / 16 : kTextBlockBytes;
  buffer_.resize(kept + wanted);
  buffer_.resize(kept + OrThrow(stream_->Read(static_cast<int64_t>(wanted), &buffer_[kept])));
  next_feed_ = std::min(buffer_.find('\n'), buffer_.size());
  next_return_ = std::min(buffer_.find('\r'), buffer_.size());
  return buffer_.size() > kept;
}

std::optional<std::string_view> LineReader::Next() {
  line_offset_ = buffer_offset_ + static_cast<int64_t>(unread_);
  if (line_offset_ >= end_) return std::nullopt;
  for (size_t* next : {&next_feed_, &next_return_}) {
    const char wanted = next == &next_feed_ ? '\n' : '\r';
    if (*next < unread_) *next = std::min(buffer_.find(wanted, unread_), buffer_.size());
  }
  const auto line_end = [&] { return std::min(next_feed_, next_return_); };
  const auto too_long = [&] { return line_end() - unread_ > kMaxLineBytes; };
  // The byte after a line's end is needed to tell CR from CRLF.
  while (line_end() + 1 >= buffer_.size() && !too_long() && Fill()) {
  }
  if (too_long()) {
    throw Error(ErrorCode::kInvalidInput, "the line at byte {} is longer than {} MB", line_offset_,
                kMaxLineBytes >> 20);
  }
  if (unread_ == buffer_.size()) return std::nullopt;
  const size_t stop = line_end();
  std::string_view line(buffer_.data() + unread_, stop - unread_);
  const bool is_pair = stop == next_return_ && next_feed_ == stop + 1;
  unread_ = std::min(stop + (is_pair ? 2 : 1), buffer_.size());
  if (line_offset_ == 0 && line.starts_with(kByteOrderMark)) {
    line.remove_prefix(kByteOrderMark.size());
    if (line.empty() && stop == buffer_.size()) return std::nullopt;
  }
  return line;
}

LineDecoder::LineDecoder(const std::string& encoding) : encoding_(encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw Error(ErrorCode::kUnsupported, "the encoding '{}' is unknown", encoding);
  }
  converter_.reset(converter, iconv_close);
}

std::string_view LineDecoder::Decode(std::string_view line) {
  constexpr size_t kMaxGrowth = 4;
  decoded_.resize(line.size() * kMaxGrowth);
  char* input = const_cast<char*>(line.data());
  char* output = decoded_.data();
  size_t input_left = line.size();
  size_t output_left = decoded_.size();
  if (iconv(converter_.get(), &input, &input_left, &output, &output_left) == SIZE_MAX) {
    throw Error(ErrorCode::kInvalidInput, "the text is not valid {}", encoding_);
  }
  return {decoded_.data(), output};
}

}  // namespace statstore::analyze
