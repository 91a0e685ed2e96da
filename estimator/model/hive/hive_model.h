#pragma once

#include "estimator/model/row_model.h"

namespace statstore::estimator {

// Counts rows as Hive 4's cost-based optimizer does, flaws included.
class HiveModel : public RowModel {
 public:
  explicit HiveModel(ColumnTable& columns) : columns_(columns) {}

  bool uses_guarantees() const override { return false; }
  void ReadColumn(const ScannedColumn& scanned, ColumnEstimate& column) override;
  KeyVerdict JudgeKey(const ScannedColumn& scanned) override;
  void Filter(const std::vector<Expr>& conjuncts, Relation& relation, Reasoning& why) override;
  void Join(const BoundPlan& join, const JoinCondition& condition, const BySide<Relation>& inputs,
            Relation& result, Reasoning& why) override;
  double Group(const std::vector<ColumnId>& groups, const Relation& input, Reasoning& why) override;
  void Limit(double count, double offset, Relation& relation, Reasoning& why) override;

 private:
  ColumnTable& columns_;
};

}  // namespace statstore::estimator
