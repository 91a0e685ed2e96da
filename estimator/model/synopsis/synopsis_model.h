#pragma once

#include "estimator/model/plain/plain_model.h"
#include "estimator/model/synopsis/group_table.h"
#include "estimator/model/synopsis/sampled_relation.h"

namespace statstore::estimator {

// Counts rows from the tables' synopses. The plain model counts those that they do not describe,
// and always keeps the estimates of columns, so that it can take over at any operator.
class SynopsisModel : public PlainModel {
 public:
  // `alignments` may be null.
  SynopsisModel(ColumnTable& columns, AlignmentCache* alignments, KeyJoiner::Effort effort)
      : PlainModel(columns), operators_(columns, alignments, effort) {}

  void Scan(const BoundPlan& scan, const ScanInputs& inputs, const std::vector<Expr>& pruning,
            Relation& relation, Reasoning& why) override;
  void Filter(const std::vector<Expr>& conjuncts, Relation& relation, Reasoning& why) override;
  void Join(const BoundPlan& join, const JoinCondition& condition, const BySide<Relation>& inputs,
            Relation& result, Reasoning& why) override;
  double Group(const std::vector<ColumnId>& groups, const Relation& input, Reasoning& why) override;
  void Define(const std::vector<ComputedColumn>& computed, Relation& relation) override;
  void Summarize(const BoundPlan& aggregate, const Relation& input, Relation& result) override;
  void Union(const BoundPlan& plan, const std::vector<Relation>& inputs, Relation& result) override;
  SubjoinModel Subjoins(const std::any& model_state,
                        const std::vector<std::vector<ColumnId>>& inputs) override;

 private:
  double Rows(const SampledRelation& relation);
  // Tightens its bound by what the synopses guarantee.
  void Bound(Relation& relation);

  // These are declared first, as the operators point into them.
  std::vector<std::unique_ptr<GroupTable>> group_tables_;
  SampledOperators operators_;
};

}  // namespace statstore::estimator
