#include "analyze/readers/text_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <vector>

#include "analyze/readers/line_reader.h"
#include "analyze/readers/row_parser.h"
#include "analyze/readers/text_values.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

// A batch ends at either limit, so that neither long lines nor many columns make it large.
constexpr int64_t kTextBatchBytes = int64_t{4} << 20;
constexpr size_t kTextBatchCells = size_t{1} << 19;
// A batch, and a longest line with its copies.
constexpr int64_t kTextReaderBytes = 5 * kMaxLineBytes;

// A split's lines in UTF-8, without Hive's footer.
class BodyLines {
 public:
  explicit BodyLines(const SplitRead& read)
      : doubt_(read.doubt),
        lines_(read.file, read.name, read.begin, read.end),
        held_(read.layout.text.footer_lines) {
    if (!read.layout.text.encoding.empty()) decoder_.emplace(read.layout.text.encoding);
  }

  std::optional<std::string_view> Next() {
    const auto line = held_.empty() ? lines_.Next() : NextBeforeFooter();
    if (!line) return std::nullopt;
    bytes_ += std::ssize(*line);
    if (decoder_) return decoder_->Decode(*line);
    // Engines put one replacement character for different bytes, so distinct values become equal.
    if (!doubt_.hive_may_differ && !simdjson::validate_utf8(*line)) {
      doubt_.Add(Doubt::OfAnyEngine(fmt::format("the line at byte {} is not UTF-8", offset())));
    }
    return line;
  }

  // Of all the lines returned.
  int64_t bytes() const { return bytes_; }
  // Of the last line read, which is ahead of the last one returned by the footer's length.
  int64_t offset() const { return lines_.line_offset(); }

 private:
  std::optional<std::string_view> NextBeforeFooter() {
    while (const auto line = lines_.Next()) {
      std::string& slot = held_[lines_read_ % held_.size()];
      released_.swap(slot);
      slot.assign(*line);
      if (slot.capacity() > kMaxLineBytes / held_.size()) slot.shrink_to_fit();
      held_bytes_ += slot.size() - released_.size();
      if (held_bytes_ > kMaxLineBytes) {
        throw Error(ErrorCode::kInvalidInput, "{} lines, a footer's worth, are longer than {} MB",
                    held_.size(), kMaxLineBytes >> 20);
      }
      if (++lines_read_ > held_.size()) return released_;
    }
    return std::nullopt;
  }

  Doubt& doubt_;
  LineReader lines_;
  std::optional<LineDecoder> decoder_;
  int64_t bytes_ = 0;
  // A ring of the latest lines, which are the footer if no more come.
  std::vector<std::string> held_;
  std::string released_;
  size_t held_bytes_ = 0;
  size_t lines_read_ = 0;
};

bool IsRow(std::string_view line, const Layout& layout) {
  if (!layout.is_spark_source()) return true;
  if (layout.format == Layout::Format::kCsv) return !SparkSkipsLine(line, layout.text);
  return layout.format == Layout::Format::kText || !TrimControls(line).empty();
}

bool HiveReadsDifferently(std::string_view line, bool is_row, const Layout& layout) {
  return layout.text.is_hive_text_too && (!is_row || line.find('"') != std::string_view::npos);
}

}  // namespace

SplitTotals ReadText(const SplitRead& read) {
  const Layout& layout = read.layout;
  const MemoryGate::Reservation reservation(read.memory, kTextReaderBytes);
  BodyLines lines(read);
  const auto next_line = [&] { return lines.Next(); };
  const auto parser = layout.format == Layout::Format::kJson ? MakeJsonParser(read)
                                                             : MakeDelimitedParser(read, next_line);
  std::vector<ColumnBuilder> builders;
  builders.reserve(read.columns.size());
  for (const ScanColumn& column : read.columns) builders.emplace_back(read, column);
  std::vector<ColumnVector> vectors(builders.size());
  const size_t max_rows =
      std::clamp<size_t>(kTextBatchCells / (builders.size() + 1), 1, kBatchRows);

  for (int64_t left = read.begin == 0 ? layout.text.header_lines : 0; left > 0;) {
    const auto line = lines.Next();
    if (!line) return {};
    if (!IsRow(*line, layout)) continue;
    if (layout.text.multi_line) FieldSplitter(layout, 0, next_line).Split(*line);
    --left;
  }

  SplitTotals totals;
  for (bool more = true; more;) {
    Batch batch{.columns = vectors};
    const int64_t stop_bytes = lines.bytes() + kTextBatchBytes;
    while (batch.rows < max_rows && lines.bytes() < stop_bytes) {
      const int64_t bytes_before = lines.bytes();
      const auto line = lines.Next();
      more = line.has_value();
      if (!more) break;
      const bool is_row = IsRow(*line, layout);
      if (!read.doubt.hive_may_differ && HiveReadsDifferently(*line, is_row, layout)) {
        read.doubt.Add(
            Doubt::OfAnyEngine("there is a quote or a blank line, which Hive reads unlike Spark"));
      }
      if (!is_row) continue;
      const int64_t offset = lines.offset();
      if (batch.rows++ == 0) batch.position = offset;
      try {
        const size_t doubted = read.doubt.reason.size();
        parser->Parse(*line, builders);
        if (read.doubt.reason.size() != doubted)
          read.doubt.reason += fmt::format(", in the line at byte {}", offset);
      } catch (const Error& error) {
        throw Error(error.code(), "the line at byte {}: {}", offset, error.what());
      }
      totals.raw_bytes += lines.bytes() - bytes_before;
    }
    if (batch.rows == 0) continue;
    std::ranges::transform(builders, vectors.begin(), &ColumnBuilder::View);
    read.consume(batch);
    for (ColumnBuilder& builder : builders) builder.Clear();
    totals.rows += static_cast<int64_t>(batch.rows);
  }
  return totals;
}

}  // namespace statstore::analyze
