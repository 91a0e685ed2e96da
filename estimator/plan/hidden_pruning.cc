#include "estimator/plan/hidden_pruning.h"

#include <algorithm>

#include "common/call_context.h"
#include "estimator/expr/types.h"
#include "stats/hidden_partitions.h"
#include "stats/iceberg_hash.h"

namespace statstore::estimator {
namespace {

// Whether a partition may hold a row for which a condition is true. Null if any may.
using MayPass = std::function<bool(const HiddenPartition&)>;

// Nothing unless every engine takes the literal for just this value of the type.
std::optional<Cell> CellOfLiteral(const Expr& literal, const ColumnType& type) {
  const Value& value = literal.value;
  if (!literal.is_literal() || value.is_null() || type.padded) return std::nullopt;
  const bool is_alike =
      IsTemporal(type.kind)  ? value.kind == ValueKind::kString || IsTemporal(value.kind)
      : IsNumeric(type.kind) ? value.exact && type.kind != ValueKind::kFloating
                             : value.kind == type.kind && type.kind != ValueKind::kBinary;
  return is_alike && EqualsOneValue(type, value) ? ParseCell(value.text, type) : std::nullopt;
}

ExprOp Opposite(ExprOp op) {
  if (op == ExprOp::kEqual || op == ExprOp::kNotEqual) {
    return op == ExprOp::kEqual ? ExprOp::kNotEqual : ExprOp::kEqual;
  }
  if (op == ExprOp::kLess) return ExprOp::kGreaterOrEqual;
  if (op == ExprOp::kLessOrEqual) return ExprOp::kGreater;
  return op == ExprOp::kGreater ? ExprOp::kLessOrEqual : ExprOp::kLess;
}

bool MayCompare(const SourceValues& values, ExprOp op, const Cell& cell, const ColumnType& type) {
  if (!values.may_have_value) return false;
  const bool may_be_below = !values.low || *values.low < cell;
  const bool may_be_above = !values.high || *values.high > cell;
  const bool may_equal =
      (may_be_below || values.low == cell) && (may_be_above || values.high == cell) &&
      (values.buckets == 0 || IcebergBucket(cell, type, values.buckets) == values.bucket);
  return (may_be_below && Satisfies(op, std::partial_ordering::less)) ||
         (may_equal && Satisfies(op, std::partial_ordering::equivalent)) ||
         (may_be_above && Satisfies(op, std::partial_ordering::greater));
}

MayPass Connect(std::vector<MayPass> parts, bool needs_all) {
  const size_t unknown = std::erase(parts, nullptr);
  if (parts.empty() || (unknown > 0 && !needs_all)) return nullptr;
  return [parts = std::move(parts), needs_all](const HiddenPartition& partition) {
    CallContext::Current().Check();
    const auto passes = [&](const MayPass& part) { return part(partition); };
    return needs_all ? std::ranges::all_of(parts, passes) : std::ranges::any_of(parts, passes);
  };
}

class HiddenTests {
 public:
  explicit HiddenTests(const BoundPlan& scan) : scan_(scan) {}

  // With `is_negated`, for the rows where it is false.
  MayPass Of(const Expr& test, bool is_negated) const {
    const std::vector<Expr>& args = test.args;
    if (test.op == ExprOp::kNot) return Of(args[0], !is_negated);
    if (test.op == ExprOp::kIsNull) {
      return OnColumn(args[0], [=](const SourceValues& values) {
        return is_negated ? values.may_have_value : values.may_be_null;
      });
    }
    if (IsComparison(test.op) && test.op != ExprOp::kNullSafeEqual) {
      return args[0].is_literal() ? Comparison(Mirror(test.op), args[1], args[0], is_negated)
                                  : Comparison(test.op, args[0], args[1], is_negated);
    }
    std::vector<MayPass> parts;
    if (test.op == ExprOp::kAnd || test.op == ExprOp::kOr) {
      for (const Expr& arg : args) parts.push_back(Of(arg, is_negated));
    } else if (test.op == ExprOp::kBetween && HasOneKind(test)) {
      parts = {Comparison(ExprOp::kGreaterOrEqual, args[0], args[1], is_negated),
               Comparison(ExprOp::kLessOrEqual, args[0], args[2], is_negated)};
    } else if (test.op == ExprOp::kIn && HasOneKind(test)) {
      for (const Expr& item : std::span(args).subspan(1)) {
        parts.push_back(Comparison(ExprOp::kEqual, args[0], item, is_negated));
      }
    }
    const bool is_conjunction = test.op == ExprOp::kAnd || test.op == ExprOp::kBetween;
    return Connect(std::move(parts), is_conjunction != is_negated);
  }

 private:
  const TableSchema::Column& ColumnOf(ColumnId id) const {
    return scan_.table->columns.at(id - scan_.first_column);
  }

  bool IsOwnColumn(const Expr& expr) const {
    return expr.is_column() && expr.column - scan_.first_column < scan_.table->columns.size();
  }

  // A list is converted to one type, so an odd item changes how the others compare.
  bool HasOneKind(const Expr& test) const {
    const auto type =
        IsOwnColumn(test.args[0]) ? ColumnOf(test.args[0].column).SureType() : std::nullopt;
    return type && DigitsFit(test, [&](ColumnId /*id*/) { return type; }) &&
           std::all_of(test.args.begin() + 1, test.args.end(), [&](const Expr& item) {
             return CellOfLiteral(item, *type) &&
                    (test.op == ExprOp::kBetween || item.value.kind == type->kind);
           });
  }

  template <typename Test>
  MayPass OnColumn(const Expr& column, Test test) const {
    if (!IsOwnColumn(column)) return nullptr;
    return [test = std::move(test),
            name = ColumnOf(column.column).name](const HiddenPartition& partition) {
      const auto found = partition.columns.find(name);
      return found == partition.columns.end() || test(found->second);
    };
  }

  MayPass Comparison(ExprOp op, const Expr& column, const Expr& literal, bool is_negated) const {
    const auto type = IsOwnColumn(column) ? ColumnOf(column.column).SureType() : std::nullopt;
    const auto cell = type ? CellOfLiteral(literal, *type) : std::nullopt;
    if (!cell) return nullptr;
    return OnColumn(column, [=, op = is_negated ? Opposite(op) : op](const SourceValues& values) {
      return MayCompare(values, op, *cell, *type);
    });
  }

  const BoundPlan& scan_;
};

}  // namespace

std::optional<HiddenPruning> PruneHidden(const BoundPlan& scan, const std::vector<Expr>& conjuncts,
                                         const ScanStats& stats) {
  if (!stats.hidden_partitions) return std::nullopt;
  HiddenPruning pruning;
  std::vector<const HiddenPartition*> read;
  for (const HiddenPartition& partition : *stats.hidden_partitions) {
    read.push_back(&partition);
    pruning.partitions_total += partition.count;
  }
  for (const Expr& conjunct : conjuncts) {
    const MayPass passes = HiddenTests(scan).Of(conjunct, /*is_negated=*/false);
    if (passes &&
        std::erase_if(read, [&](const HiddenPartition* one) { return !passes(*one); }) > 0) {
      pruning.used.push_back(conjunct);
    }
  }
  for (const HiddenPartition* partition : read) {
    pruning.partitions_read += partition->count;
    pruning.rows += static_cast<double>(partition->rows);
  }
  return pruning.used.empty() ? std::nullopt : std::optional(std::move(pruning));
}

}  // namespace statstore::estimator
