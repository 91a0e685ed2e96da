#include "estimator/model/hive/hive_model.h"

#include <algorithm>

#include "estimator/model/hive/hive_rules.h"

namespace statstore::estimator {
namespace {

std::optional<int64_t> DistinctThatHiveSees(const RowModel::ScannedColumn& scanned) {
  const ScanStats::Column& known = scanned.known;
  return known.largest_partition_distinct && !scanned.is_partition_key
             ? known.largest_partition_distinct
             : known.stats.distinct;
}

}  // namespace

void HiveModel::ReadColumn(const ScannedColumn& scanned, ColumnEstimate& column) {
  if (const auto distinct = DistinctThatHiveSees(scanned)) {
    const int64_t possible = std::min(*distinct, scanned.scan.stats.rows.value_or(0));
    column.distinct = DistinctCounts::Of(std::max(1.0, static_cast<double>(possible)));
  }
}

KeyVerdict HiveModel::JudgeKey(const ScannedColumn& scanned) {
  return JudgeKeyLikeHive(scanned.known.stats, DistinctThatHiveSees(scanned), scanned.rows);
}

void HiveModel::Filter(const std::vector<Expr>& conjuncts, Relation& relation, Reasoning& why) {
  ApplyHiveFilter(conjuncts, relation, columns_, why);
}

void HiveModel::Join(const BoundPlan& join, const JoinCondition& condition,
                     const BySide<Relation>& inputs, Relation& result, Reasoning& why) {
  result.rows = ApplyHiveJoin(join, condition, inputs, columns_, why);
}

double HiveModel::Group(const std::vector<ColumnId>& groups, const Relation& input,
                        Reasoning& why) {
  return ApplyHiveGrouping(groups, input, columns_, why);
}

void HiveModel::Limit(double count, double offset, Relation& relation, Reasoning& why) {
  why.rule = "Hive: min(input rows, offset + limit)";
  relation.rows = std::min(relation.rows, offset + count);
}

}  // namespace statstore::estimator
