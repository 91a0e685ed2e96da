#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "estimator/expr/value.h"

namespace statstore::estimator {

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

// Identifies a column within one bound query. Renaming a column keeps its id.
using ColumnId = size_t;

enum class ExprOp {
  kColumn,
  kStar,
  kLiteral,
  kAnd,
  kOr,
  kNot,
  kEqual,
  kNullSafeEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kBetween,  // The operand, then both ends.
  kIn,       // The operand, then the list.
  kLike,
  kIsNull,
  kCast,  // `name` is the Hive type.
  kCall,  // `name` is a function or an operator, such as "+".
  kAggregate,
  kWindow,
  kExists,
  kInSubquery,  // The arguments are compared with the subquery's columns.
  kScalarSubquery,
};

// A scalar expression. Names are in lower case.
struct Expr {
  ExprOp op = ExprOp::kLiteral;
  std::vector<Expr> args;
  // For a bound column: its name as the query spells it.
  std::string name;
  // An unbound column, such as {"orders", "id"}, or the qualifier of a star.
  std::vector<std::string> path;
  ColumnId column = 0;
  Value value;
  // Binding checks a subquery's names. Unless it becomes a join, it is then an unknown value.
  PlanPtr subquery;
  // An aggregate without DISTINCT or FILTER.
  bool is_plain_aggregate = false;
  // One with DISTINCT, and without FILTER.
  bool is_distinct_aggregate = false;
  // Of a window function: its last arguments are so many of PARTITION BY, and then those of ORDER
  // BY. Nothing if it names a window.
  std::optional<std::pair<size_t, size_t>> window_keys;

  static Expr Named(std::vector<std::string> path);
  static Expr Bound(ColumnId column, std::string name);
  static Expr Literal(Value value);
  static Expr Unary(ExprOp op, Expr operand);
  static Expr Binary(ExprOp op, Expr left, Expr right);
  static Expr Call(std::string name, std::vector<Expr> args);

  bool is_column() const { return op == ExprOp::kColumn; }
  bool is_literal() const { return op == ExprOp::kLiteral; }
};

constexpr bool IsInequality(ExprOp op) {
  return op >= ExprOp::kLess && op <= ExprOp::kGreaterOrEqual;
}
constexpr bool IsComparison(ExprOp op) {
  return op >= ExprOp::kEqual && op <= ExprOp::kGreaterOrEqual;
}

// Whether the comparison holds for operands in this order.
constexpr bool Satisfies(ExprOp op, std::partial_ordering order) {
  if (op == ExprOp::kNotEqual) return order != 0;
  if (order < 0) return op == ExprOp::kLess || op == ExprOp::kLessOrEqual;
  if (order > 0) return op == ExprOp::kGreater || op == ExprOp::kGreaterOrEqual;
  return op != ExprOp::kLess && op != ExprOp::kGreater;
}

// The comparison that means the same with its operands exchanged.
ExprOp Mirror(ExprOp op);

// Whether `expr`, or an expression inside it, satisfies `test`. Does not enter subqueries.
template <typename Test>
bool AnyPart(const Expr& expr, const Test& test) {
  if (test(expr)) return true;
  for (const Expr& arg : expr.args) {
    if (AnyPart(arg, test)) return true;
  }
  return false;
}

// The columns of a bound expression, ascending and without repeats.
std::vector<ColumnId> ColumnsOf(const Expr& expr);

// The expression itself and every expression inside it.
size_t CountTerms(const Expr& expr);

// Whether two bound expressions are known to compute the same thing.
bool SameExpression(const Expr& a, const Expr& b);

// Whether `condition` is known not to be true where `column` is NULL.
bool RejectsNull(const Expr& condition, ColumnId column);

// Appends the parts of a nest of ANDs.
void AppendConjuncts(Expr condition, std::vector<Expr>& conjuncts);

// SQL text for people. Long expressions are cut short.
std::string FormatExpression(const Expr& expr);
std::string FormatExpressions(const std::vector<Expr>& list, std::string_view separator);

}  // namespace statstore::estimator
