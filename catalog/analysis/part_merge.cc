#include "catalog/analysis/part_merge.h"

#include "stats/analyzed_column.h"

namespace statstore::catalog {
namespace {

bool CollectedAlike(const wire::AnalysisResult& a, const wire::AnalysisResult& b) {
  return a.digests.columns == b.digests.columns && a.digests.synopsis == b.digests.synopsis &&
         std::ranges::equal(a.columns, b.columns, [](const auto& x, const auto& y) {
           return x.name == y.name && x.type == y.type;
         });
}

std::optional<int64_t> ExactDistinct(const Synopsis& synopsis, const std::string& name) {
  const ColumnSynopsis* column = synopsis.Find(name);
  if (column == nullptr) return std::nullopt;
  if (column->uniqueness == Uniqueness::kProved) return synopsis.rows - column->nulls;
  if (column->counts && column->counts->complete()) return std::ssize(column->counts->keys);
  return std::nullopt;
}

}  // namespace

void PartMerger::Add(const wire::AnalysisResult& part) {
  if (!merged_) {
    merged_ = part;
    merged_->rows = merged_->raw_bytes = 0;
    for (const wire::AnalyzedColumn& column : part.columns) {
      columns_.emplace_back(KindOfType(column.type).value());
      thetas_.emplace_back(std::in_place);
    }
  }
  wire::AnalysisResult& merged = *merged_;
  // A client that has no collector sends no synopsis.
  std::optional<Synopsis> synopsis =
      part.synopsis.empty() ? Synopsis{.rows = part.rows} : Synopsis::Parse(part.synopsis);
  if (!CollectedAlike(merged, part) || !synopsis || synopsis->rows != part.rows) {
    throw Error(ErrorCode::kInvalidInput,
                "the parts of '{}' cannot be merged: one is damaged or has other columns",
                part.name);
  }
  if (merged.digests.files.empty()) merged.digests.files = part.digests.files;
  merged.unsettled |=
      part.unsettled || (!part.digests.files.empty() && part.digests.files != merged.digests.files);
  merged.partial |= part.partial;
  if (merged.doubt.empty()) merged.doubt = part.doubt;
  merged.hive_may_differ |= part.hive_may_differ;
  merged.rows += part.rows;
  merged.raw_bytes = AddCounts(merged.raw_bytes, part.raw_bytes).value();
  if (part.rows == 0) return;
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].Add(StatsOfAnalyzed(part.columns[i], part.rows), part.rows);
    merged.columns[i].answerable &= part.columns[i].answerable;
    const auto theta = ThetaSketch::Parse(part.columns[i].theta_sketch);
    if (!theta) thetas_[i].reset();
    if (thetas_[i]) thetas_[i]->Merge(*theta);
  }
  synopses_.Add(std::move(*synopsis));
}

wire::AnalysisResult PartMerger::Finish() && {
  wire::AnalysisResult merged = std::move(merged_).value();
  if (merged.rows == 0) return merged;
  Synopsis synopsis = std::move(synopses_).FinishAsOne();
  for (size_t i = 0; i < columns_.size(); ++i) {
    wire::AnalyzedColumn& column = merged.columns[i];
    ColumnStats stats = columns_[i].Finish();
    if (const auto exact = ExactDistinct(synopsis, column.name); exact && column.__isset.distinct) {
      stats.distinct = exact;
    }
    column = StatsToAnalyzed<wire::AnalyzedColumn>(column.name, column.type, std::move(stats),
                                                   column.answerable);
    if (auto& theta = thetas_[i]) column.theta_sketch = theta->Serialize();
  }
  if (!merged.synopsis.empty()) merged.synopsis = synopsis.SerializeWithinLimit();
  return merged;
}

}  // namespace statstore::catalog
