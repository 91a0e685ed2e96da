#include "estimator/model/plain/plain_model.h"

#include <algorithm>

#include "estimator/model/plain/grouping.h"
#include "estimator/model/plain/join_rows.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/relation/synopsis_index.h"

namespace statstore::estimator {
namespace {

// Nothing when the statistics do not say. A count of 0 over rows that hold values says nothing.
std::optional<double> UsableDistinct(const ColumnStats& stats, double values) {
  if (values <= 0) return 1;
  if (stats.kind == ValueKind::kBoolean) return stats.trues == 0 || stats.falses == 0 ? 1 : 2;
  if (stats.distinct.value_or(0) <= 0) return std::nullopt;
  const auto room = static_cast<double>(ValuesInRange(stats).value_or(values));
  return std::max(1.0, std::min({static_cast<double>(*stats.distinct), values, room}));
}

}  // namespace

void PlainModel::ReadColumn(const ScannedColumn& scanned, ColumnEstimate& column) {
  const ColumnStats& stats = scanned.known.stats;
  const auto distinct = UsableDistinct(stats, column.origin->rows * column.NonNullShare());
  if (distinct) column.distinct = DistinctCounts::Of(*distinct);
  const auto make = [&] {
    return stats.kind == column.kind ? Distribution::From(scanned.known, distinct.value_or(1))
                                     : nullptr;
  };
  const SynopsisIndex* index = scanned.scan.synopsis;
  const bool is_whole = index != nullptr && scanned.scan.stats.synopsis.get() == &index->merged();
  column.distribution = is_whole ? index->DistributionOf(column.origin->position, make) : make();
}

KeyVerdict PlainModel::JudgeKey(const ScannedColumn& scanned) {
  return estimator::JudgeKey(scanned.known, scanned.rows);
}

void PlainModel::Filter(const std::vector<Expr>& conjuncts, Relation& relation, Reasoning& why) {
  ApplyFilter(conjuncts, relation, columns_, why, std::nullopt);
}

void PlainModel::Join(const BoundPlan& join, const JoinCondition& condition,
                      const BySide<Relation>& inputs, Relation& result, Reasoning& why) {
  result.rows = ApplyJoin(join, condition, inputs, columns_, why, std::nullopt);
}

double PlainModel::Group(const std::vector<ColumnId>& groups, const Relation& input,
                         Reasoning& why) {
  return ApplyGrouping(groups, input, columns_, why, std::nullopt);
}

void PlainModel::Limit(double count, double offset, Relation& relation, Reasoning& why) {
  why.rule = "min(input rows - offset, limit)";
  const double input_rows = relation.rows;
  relation.rows = std::clamp(input_rows - offset, 0.0, count);
  for (const ColumnId id : relation.columns) Thin(columns_[id], input_rows, relation.rows);
}

}  // namespace statstore::estimator
