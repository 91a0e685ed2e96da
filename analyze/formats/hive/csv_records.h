#pragma once

#include <fmt/format.h>
#include <simdjson.h>

#include "analyze/formats/listing.h"
#include "analyze/readers/field_splitter.h"
#include "analyze/readers/line_reader.h"
#include "analyze/readers/text_values.h"
#include "common/error.h"

namespace statstore::analyze {

inline constexpr size_t kMaxCsvColumns = 20'480;  // Spark's own limit.

using CsvRecord = std::span<const FieldSplitter::Field>;

// One file's records, as Spark would split them if quoted fields could span lines.
class CsvRecords {
 public:
  CsvRecords(FileSystems& file_systems, const Listing& listing, const DataFile& file,
             const Layout& layout)
      : path_(listing.PathOf(file)),
        lines_(OpenDataFile(file_systems, listing, file), path_, 0, file.size),
        splitter_(layout, kMaxCsvColumns + 1, [this] {
          spans_lines_ = true;
          return NextLine();
        }) {}

  std::optional<CsvRecord> Next() {
    while (const auto line = NextLine()) {
      if (TrimControls(*line).empty()) {
        is_plain_ = false;
        continue;
      }
      record_line_ = lines_read_;
      is_plain_ &= line->find('"') == std::string_view::npos;
      return splitter_.Split(*line);
    }
    return std::nullopt;
  }

  // The last record's file and line, for people.
  std::string Where() const { return fmt::format("{}, line {}", path_, record_line_); }
  bool misquoted() const { return splitter_.misquoted(); }
  bool spans_lines() const { return spans_lines_; }
  // Without quotes and blank lines.
  bool is_plain() const { return is_plain_; }

 private:
  std::optional<std::string_view> NextLine() {
    std::optional<std::string_view> line;
    try {
      line = lines_.Next();
    } catch (const Error& error) {
      throw Error(error.code(), "{}: {}", path_, error.what());
    }
    ++lines_read_;
    if (line && (!simdjson::validate_utf8(*line) || line->find('\0') != std::string_view::npos)) {
      throw Error(ErrorCode::kInvalidInput,
                  "{}, line {}: this is not Parquet, ORC or UTF-8 text; save it as CSV in UTF-8",
                  path_, lines_read_);
    }
    return line;
  }

  const std::string path_;
  LineReader lines_;
  FieldSplitter splitter_;
  int64_t lines_read_ = 0;
  int64_t record_line_ = 0;
  bool spans_lines_ = false;
  bool is_plain_ = true;
};

}  // namespace statstore::analyze
