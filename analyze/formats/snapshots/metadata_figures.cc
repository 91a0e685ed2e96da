#include "analyze/formats/snapshots/metadata_figures.h"

#include "stats/analyzed_column.h"
#include "stats/merge.h"

namespace statstore::analyze {

MetadataFigures::MetadataFigures(const Layout& layout)
    : layout_(layout),
      columns_(PrimitiveColumns(layout.fields, /*with_leaves=*/true)),
      totals_(columns_.size()) {}

void MetadataFigures::AddFile(const FileDetails& file,
                              const std::function<FileFigures(const ScanColumn&)>& read) {
  const std::lock_guard lock(mutex_);
  rows_ = AddCounts(rows_, file.rows);
  if (!file.rows || *file.rows == 0) return;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const auto& constants = file.partition->constants;
    const auto constant = constants.find(layout_.SourceOf(columns_[i]).id);
    const FileFigures own =
        constant == constants.end()
            ? read(columns_[i])
            : FileFigures{constant->second ? 0 : *file.rows, constant->second, constant->second};
    totals_[i].nulls = own.nulls >= 0 ? AddCounts(totals_[i].nulls, own.nulls) : std::nullopt;
    totals_[i].values.Widen(
        {.may_have_value = own.nulls != file.rows, .low = own.low, .high = own.high});
  }
}

void MetadataFigures::AddDeleted(int64_t rows) {
  const std::lock_guard lock(mutex_);
  deleted_ = AddCounts(deleted_, rows).value();
}

std::optional<wire::AnalysisResult> MetadataFigures::Finish() && {
  if (!rows_ || *rows_ == INT64_MAX) return std::nullopt;
  wire::AnalysisResult result;
  result.rows = std::max<int64_t>(*rows_ - deleted_, 0);
  result.doubt = "NOSCAN read only the table's metadata";
  result.hive_may_differ = true;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const ScanColumn& column = columns_[i];
    const auto& [nulls, values] = totals_[i];
    if (!nulls) continue;
    ColumnStats stats{.kind = column.type.kind, .nulls = std::min(*nulls, result.rows)};
    if (IsOrdered(stats.kind) && values.low && values.high) {
      stats.low = CellToBound(*values.low, column.type);
      stats.high = CellToBound(*values.high, column.type);
    }
    if (FindContradiction(stats, result.rows)) continue;
    result.columns.push_back(StatsToAnalyzed<wire::AnalyzedColumn>(
        column.name, column.spelled_type, std::move(stats), /*answerable=*/false));
  }
  return result;
}

}  // namespace statstore::analyze
