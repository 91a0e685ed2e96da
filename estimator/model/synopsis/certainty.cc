#include "estimator/model/synopsis/certainty.h"

#include <algorithm>

#include "estimator/expr/types.h"

namespace statstore::estimator {
namespace {

bool HasPlainOrder(const IndexedColumn& column) {
  const ColumnType& type = column.type;
  return type.kind != ValueKind::kFloating && type.kind != ValueKind::kBinary && !type.padded &&
         !column.has_abbreviations;
}

bool IsCertainValue(const Expr& operand, const ColumnType& type) {
  constexpr size_t kLongestLiteral = 50;
  const Value& value = operand.value;
  const auto as_date = type.kind == ValueKind::kDate ? Coerce(value, type.kind) : std::nullopt;
  const bool is_date_text =
      value.kind == ValueKind::kString && as_date && as_date->text == value.text;
  return operand.is_literal() && value.text.size() <= kLongestLiteral &&
         (value.kind == type.kind || (value.exact && IsNumeric(type.kind)) || is_date_text);
}

bool IsCertainPart(const Expr& part, const FilteredTable& table) {
  const auto plain_column = [&](const Expr& operand) {
    const bool is_stored = operand.is_column() && table.IsStored(operand.column) &&
                           !table.schema->columns[operand.column - table.first_column].is_collated;
    const IndexedColumn* column = is_stored ? table.Column(operand.column) : nullptr;
    return column != nullptr && HasPlainOrder(*column) ? column : nullptr;
  };
  if (part.is_column())
    return plain_column(part) != nullptr && plain_column(part)->type.kind == ValueKind::kBoolean;
  if (part.op >= ExprOp::kAnd && part.op <= ExprOp::kNot) {
    return std::ranges::all_of(part.args,
                               [&](const Expr& arg) { return IsCertainPart(arg, table); });
  }
  if (part.op == ExprOp::kIsNull)
    return part.args[0].is_column() && table.IsStored(part.args[0].column);
  if (!IsComparison(part.op) && part.op != ExprOp::kBetween && part.op != ExprOp::kIn) return false;
  const bool is_mirrored = IsComparison(part.op) && part.args[0].is_literal();
  const IndexedColumn* column = plain_column(part.args[is_mirrored ? 1 : 0]);
  if (column == nullptr) return false;
  if (is_mirrored) return IsCertainValue(part.args[0], column->type);
  if (const IndexedColumn* other = plain_column(part.args[1]); other != nullptr) {
    return IsComparison(part.op) && part.op != ExprOp::kNullSafeEqual && other != column &&
           AreEqualByCell(*column, *other);
  }
  return std::all_of(part.args.begin() + 1, part.args.end(),
                     [&](const Expr& operand) { return IsCertainValue(operand, column->type); });
}

}  // namespace

bool IsCertain(const Expr& condition, const FilteredTable& table) {
  return IsCertainPart(condition, table) &&
         DigitsFit(condition, [&](ColumnId id) { return table.Column(id)->type; });
}

bool AreEqualByCell(const IndexedColumn& a, const IndexedColumn& b) {
  return HaveSameCells(a.type, b.type) && AreAlike(a.type, b.type) &&
         a.type.kind != ValueKind::kFloating && !a.type.padded;
}

}  // namespace statstore::estimator
