#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "analysis_types.h"
#include "analyze/formats/file_details.h"
#include "analyze/formats/listing.h"

namespace statstore::analyze {

// What a writer recorded of one column in one file.
struct FileFigures {
  std::optional<int64_t> nulls;
  std::optional<Cell> low;
  std::optional<Cell> high;
};

// Adds those up. The result is only an estimate: bounds are cut short, and deleted rows count.
class MetadataFigures {
 public:
  // `layout` must outlive it.
  explicit MetadataFigures(const Layout& layout);

  // Thread-safe. `read` is asked for the columns that are not the partition's.
  void AddFile(const FileDetails& file, const std::function<FileFigures(const ScanColumn&)>& read);
  // Of a vector or a file of positions that applies to a live file.
  void AddDeleted(int64_t rows);

  // With the rows, and the columns whose NULLs all files tell. Nothing unless they tell their rows.
  std::optional<wire::AnalysisResult> Finish() &&;

 private:
  struct Totals {
    std::optional<int64_t> nulls = 0;
    SourceValues values{.may_have_value = false};
  };

  const Layout& layout_;
  const std::vector<ScanColumn> columns_;
  std::mutex mutex_;
  std::vector<Totals> totals_;
  std::optional<int64_t> rows_ = 0;
  int64_t deleted_ = 0;
};

}  // namespace statstore::analyze
