#include <memory>

#include "estimator/model/hive/hive_model.h"
#include "estimator/model/operators.h"
#include "estimator/model/plain/grouping.h"
#include "estimator/model/plain/join_rows.h"
#include "estimator/model/plain/plain_model.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/released/plain_operators.h"

namespace statstore::estimator {
namespace {

// The plain model, with the caller's count of the operator's rows if it has one.
class KnownRowsModel : public PlainModel {
 public:
  KnownRowsModel(ColumnTable& columns, std::optional<double> rows)
      : PlainModel(columns), rows_(rows) {}

  void Filter(const std::vector<Expr>& conjuncts, Relation& relation, Reasoning& why) override {
    ApplyFilter(conjuncts, relation, columns(), why, rows_);
  }
  void Join(const BoundPlan& join, const JoinCondition& condition, const BySide<Relation>& inputs,
            Relation& result, Reasoning& why) override {
    result.rows = ApplyJoin(join, condition, inputs, columns(), why, rows_);
  }
  double Group(const std::vector<ColumnId>& groups, const Relation& input,
               Reasoning& why) override {
    return ApplyGrouping(groups, input, columns(), why, rows_);
  }

 private:
  std::optional<double> rows_;
};

std::unique_ptr<RowModel> ModelNamed(Model model, ColumnTable& columns,
                                     std::optional<double> rows = std::nullopt) {
  if (model == Model::kHive) return std::make_unique<HiveModel>(columns);
  return std::make_unique<KnownRowsModel>(columns, rows);
}

}  // namespace

Relation ScanRelation(const BoundPlan& scan, const std::vector<size_t>& positions,
                      const ScanInputs& inputs, Model model, ColumnTable& columns,
                      std::vector<std::string>& notes) {
  return ScanRelation(scan, positions, inputs, *ModelNamed(model, columns), columns, notes);
}

Relation PlainOperators::Filter(const std::vector<Expr>& conjuncts, Relation relation,
                                EstimateNode& node, std::optional<double> known_rows) {
  return Operators(*ModelNamed(model_, columns_, known_rows), columns_)
      .Filter(conjuncts, std::move(relation), node);
}

Relation PlainOperators::Join(const BoundPlan& plan, const JoinCondition& condition,
                              const BySide<Relation>& inputs, EstimateNode& node,
                              std::optional<double> known_rows) {
  return Operators(*ModelNamed(model_, columns_, known_rows), columns_)
      .Join(plan, condition, inputs, node);
}

Relation PlainOperators::Aggregate(const BoundPlan& plan, const Relation& input, EstimateNode& node,
                                   std::optional<double> known_rows) {
  return Operators(*ModelNamed(model_, columns_, known_rows), columns_)
      .Aggregate(plan, input, /*is_read=*/false, node);
}

Relation PlainOperators::Values(const BoundPlan& plan, EstimateNode& node) {
  return Operators(*ModelNamed(model_, columns_), columns_).Values(plan, node);
}

Relation PlainOperators::Project(const BoundPlan& plan, Relation relation, EstimateNode& node) {
  return Operators(*ModelNamed(model_, columns_), columns_)
      .Project(plan, std::move(relation), node);
}

Relation PlainOperators::Union(const BoundPlan& plan, const std::vector<Relation>& inputs,
                               EstimateNode& node) {
  return Operators(*ModelNamed(model_, columns_), columns_).Union(plan, inputs, node);
}

Relation PlainOperators::Limit(const BoundPlan& plan, Relation relation, EstimateNode& node) {
  return Operators(*ModelNamed(model_, columns_), columns_).Limit(plan, std::move(relation), node);
}

}  // namespace statstore::estimator
