#include "estimator/guarantees/exact_answer.h"

#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "estimator/plan/bind.h"
#include "estimator/plan/partition_pruning.h"
#include "estimator/plan/pushdown.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

[[noreturn]] void Refuse(std::string_view reason) {
  throw Error(ErrorCode::kUnsupported, "cannot answer from statistics: {}", reason);
}

}  // namespace

ExactAnswer::ExactAnswer(const Plan& plan, SchemaSource& source,
                         const std::string& default_database)
    : query_(Bind(plan, default_database, source)) {
  using Op = BoundPlan::Op;
  if (plan.writes) Refuse("the statement writes rows");
  if (!query_.doubt.empty()) Refuse(query_.doubt);
  query_.root = PushDownFilters(std::move(query_.root));
  const BoundPlan& root = query_.root;
  if (root.op == Op::kAggregate && root.groups.empty() && root.grouping_sets.empty())
    scan_ = root.inputs.data();
  if (scan_ != nullptr && scan_->op == Op::kFilter) {
    conditions_ = scan_->conditions;
    scan_ = scan_->inputs.data();
  }
  if (scan_ == nullptr || scan_->op != Op::kScan) {
    Refuse(
        "only count, min and max over one table are known, without joins, grouping or arithmetic");
  }
  if (const Pruning pruning = PlanPruning(*scan_, conditions_); !pruning.remaining.empty()) {
    Refuse(fmt::format("{} does not select whole partitions of the catalog",
                       FormatExpression(pruning.remaining[0])));
  }
  for (const ComputedColumn& computed : root.computed) ReadAggregate(computed);
}

void ExactAnswer::ReadAggregate(const ComputedColumn& computed) {
  const Expr& call = computed.expr;
  Aggregate& aggregate = aggregates_.emplace_back(computed.id, call.name);
  const bool counts = call.name == "count";
  if (call.is_plain_aggregate && counts &&
      (call.args.empty() ||
       (call.args.size() == 1 && call.args[0].is_literal() && !call.args[0].value.is_null()))) {
    return;
  }
  if (!call.is_plain_aggregate || call.args.size() != 1 || !call.args[0].is_column() ||
      (!counts && call.name != "min" && call.name != "max")) {
    Refuse(
        fmt::format("{} needs the rows; only count, min and max of a column are known, without "
                    "DISTINCT or FILTER",
                    FormatExpression(call)));
  }
  aggregate.column = &table().columns.at(call.args[0].column - scan_->first_column);
  if (const auto type = aggregate.column->SureType(); !counts && (!type || type->padded)) {
    Refuse(fmt::format("engines differ on the {} of {}", call.name, aggregate.column->name));
  }
}

PartitionPredicate ExactAnswer::Filter() const {
  return [decide = DecidePartitions(*scan_, conditions_)](auto values) {
    const std::optional<bool> reads = decide(values);
    if (!reads) Refuse("engines may differ on whether some partition passes the filter");
    return *reads;
  };
}

void ExactAnswer::Reset() {
  for (Aggregate& aggregate : aggregates_) {
    aggregate = {aggregate.id, aggregate.function, aggregate.column};
  }
}

void ExactAnswer::Add(const Synopsis& partition) {
  for (Aggregate& aggregate : aggregates_) {
    if (aggregate.column == nullptr) {
      aggregate.count += partition.rows;
      continue;
    }
    const ColumnSynopsis* column = partition.Find(aggregate.column->name);
    if (column == nullptr || column->type() != ColumnType::Parse(aggregate.column->type)) {
      Refuse(fmt::format("statstore has not analyzed the column {}", aggregate.column->name));
    }
    aggregate.count += partition.rows - column->nulls;
    if (aggregate.function == "count" || column->nulls == partition.rows) continue;
    const std::optional<Cell>& bound = aggregate.function == "min" ? column->low : column->high;
    if (!bound) {
      Refuse(fmt::format("the values of {} are kept out of the statistics, as sampling is off",
                         aggregate.column->name));
    }
    if (!aggregate.extreme || (aggregate.function == "min") == (bound < aggregate.extreme)) {
      aggregate.extreme = bound;
    }
  }
}

std::vector<ExactAnswer::Field> ExactAnswer::Finish() const {
  std::vector<Field> fields;
  for (const OutputColumn& output : query_.outputs) {
    const auto aggregate = std::ranges::find(aggregates_, output.id, &Aggregate::id);
    if (aggregate == aggregates_.end()) Refuse("only count, min and max are known");
    Field& field = fields.emplace_back(output.name);
    if (output.name.starts_with("_c")) {
      field.name = fmt::format("{}({})", aggregate->function,
                               aggregate->column != nullptr ? aggregate->column->name : "*");
    }
    if (aggregate->function == "count") {
      field = {field.name, std::to_string(aggregate->count), true};
    } else if (const std::optional<Cell>& cell = aggregate->extreme) {
      const ColumnType type = ColumnType::Parse(aggregate->column->type).value();
      // Abbreviations that start alike are not in their values' order.
      if (const auto* text = std::get_if<std::string>(&*cell);
          text != nullptr && text->size() >= kAbbreviatedPrefix) {
        Refuse(fmt::format("the {} of {} is too long to be kept whole", aggregate->function,
                           aggregate->column->name));
      }
      field.text = FormatCell(*cell, type);
      field.is_number = IsNumeric(type.kind) && std::isfinite(CellToDouble(*cell, type));
    }
  }
  return fields;
}

}  // namespace statstore::estimator
