#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyze/readers/layout.h"

namespace statstore::analyze {

// Cuts the records of Hive text, OpenCSV and Spark's CSV into fields, each as its own reader does.
class FieldSplitter {
 public:
  // Without quotes and escapes. Nothing stands for NULL.
  using Field = std::optional<std::string_view>;
  using NextLine = std::function<std::optional<std::string_view>()>;

  // Fields after the first `max_fields` are dropped. `next_line` continues a quoted field, if the
  // layout lets one span lines.
  FieldSplitter(const Layout& layout, size_t max_fields, NextLine next_line);

  // Valid as long as the line is, and until the next call.
  std::span<const Field> Split(std::string_view line);

  // Whether the last record of Spark's CSV had a quote that was not closed, or text after one.
  bool misquoted() const { return misquoted_; }

 private:
  void SplitHiveText(std::string_view line);
  void SplitOpenCsv(std::string_view line);
  void SplitSparkCsv(std::string_view line);
  // `line` starts with the opening quote, and is left at the delimiter or empty.
  void TakeQuoted(std::string_view& line);
  size_t FindDelimiter(std::string_view line) const;

  // For a field that is a part of the line.
  void Add(Field field);
  // For one that was appended to copied_ from `start` on.
  void AddCopied(size_t start);

  struct Copy {
    size_t field;
    size_t start;
    size_t length;
  };

  const Layout& layout_;
  const TextOptions& options_;
  const size_t max_fields_;
  const NextLine next_line_;
  std::vector<Field> fields_;
  std::string copied_;
  std::vector<Copy> copies_;
  bool misquoted_ = false;
};

// Whether Spark's CSV reader passes over the line, as blank or a comment.
bool SparkSkipsLine(std::string_view line, const TextOptions& options);

}  // namespace statstore::analyze
