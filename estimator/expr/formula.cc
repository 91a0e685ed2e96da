#include "estimator/expr/formula.h"

#include <algorithm>
#include <cmath>

#include "estimator/expr/scalar_functions.h"

namespace statstore::estimator {
namespace {

using Node = Formula::Node;
using Row = std::span<const Datum>;

const Datum& Unknown() {
  static const Datum kNull;
  return kNull;
}

const Datum& Verdict(bool holds) {
  static const std::array kVerdicts{Datum::Boolean(false), Datum::Boolean(true)};
  return kVerdicts[holds ? 1 : 0];
}

const Datum& Compared(ExprOp op, const Datum& a, const Datum& b) {
  if (op == ExprOp::kNullSafeEqual) return Verdict(a.is_null() ? b.is_null() : Compare(a, b) == 0);
  const std::partial_ordering order = Compare(a, b);
  if (order == std::partial_ordering::unordered) return Unknown();
  return Verdict(Satisfies(op, order));
}

// OR when `decisive` is true and AND when it is false, over part(first) to part(end - 1).
template <typename Part>
const Datum& ConnectParts(bool decisive, size_t first, size_t end, const Part& part) {
  bool has_null = false;
  for (size_t i = first; i < end; ++i) {
    const Datum& outcome = part(i);
    has_null |= outcome.is_null();
    if (!outcome.is_null() && outcome.is_true() == decisive) return Verdict(decisive);
  }
  return has_null ? Unknown() : Verdict(!decisive);
}

Node Condition(ExprOp op, std::vector<Node> args) {
  return [op, args = std::move(args)](Row row) -> const Datum& {
    if (op == ExprOp::kAnd || op == ExprOp::kOr) {
      return ConnectParts(op == ExprOp::kOr, 0, args.size(),
                          [&](size_t i) -> const Datum& { return args[i](row); });
    }
    const Datum& first = args[0](row);
    if (op == ExprOp::kIsNull) return Verdict(first.is_null());
    if (op == ExprOp::kNot) return first.is_null() ? first : Verdict(!first.is_true());
    if (IsComparison(op)) return Compared(op, first, args[1](row));
    return ConnectParts(op == ExprOp::kIn, 1, args.size(), [&](size_t i) -> const Datum& {
      const ExprOp end = i == 1 ? ExprOp::kGreaterOrEqual : ExprOp::kLessOrEqual;
      return Compared(op == ExprOp::kIn ? ExprOp::kEqual : end, first, args[i](row));
    });
  };
}

Node Cast(const ColumnType& type, Node operand) {
  const long double unit = std::pow(10.0L, type.scale);
  return [=, operand = std::move(operand), result = Datum()](Row row) mutable -> const Datum& {
    result = operand(row).As(type.kind);
    if (type.kind == ValueKind::kDecimal) result.number = std::round(result.number * unit) / unit;
    return result;
  };
}

Node Call(const ScalarFunction& function, std::vector<Node> args) {
  std::vector<const Datum*> values(args.size());
  return [takes_null = function.takes_null, compute = function.compute, values = std::move(values),
          args = std::move(args), result = Datum()](Row row) mutable -> const Datum& {
    for (size_t i = 0; i < args.size(); ++i) {
      values[i] = &args[i](row);
      if (!takes_null && values[i]->is_null()) return Unknown();
    }
    return result = compute(Arguments(values));
  };
}

bool IsWhen(const Expr& arg) { return arg.op == ExprOp::kCall && arg.name == "when"; }

// CASE as conditions and results in turn, and then the result otherwise.
Expr AsIf(const Expr& expr) {
  Expr choice = Expr::Call("if", {});
  const Expr* operand = IsWhen(expr.args[0]) ? nullptr : expr.args.data();
  for (const Expr& arg : std::span(expr.args).subspan(operand != nullptr ? 1 : 0)) {
    if (IsWhen(arg) && arg.args.size() == 2) {
      choice.args.push_back(operand != nullptr ? Expr::Binary(ExprOp::kEqual, *operand, arg.args[0])
                                               : arg.args[0]);
      choice.args.push_back(arg.args[1]);
    } else {
      choice.args.push_back(arg);
    }
  }
  return choice;
}

// AsIf copies an operand for each WHEN.
bool IsCheapToExpand(const Expr& choice) {
  constexpr size_t kMostTerms = 10'000;
  const Expr& operand = choice.args[0];
  const auto is_case = [](const Expr& part) {
    return part.op == ExprOp::kCall && part.name == "case";
  };
  return IsWhen(operand) ||
         (!AnyPart(operand, is_case) && CountTerms(operand) * choice.args.size() <= kMostTerms);
}

// Null if it cannot be computed.
Node Compile(const Expr& expr, const std::vector<ColumnId>& columns) {
  if (expr.is_literal()) {
    return [value = Datum::Of(expr.value)](Row /*row*/) -> const Datum& { return value; };
  }
  if (expr.is_column()) {
    const auto place = std::ranges::lower_bound(columns, expr.column) - columns.begin();
    return [place](Row row) -> const Datum& { return row[place]; };
  }
  if (expr.op == ExprOp::kStar || expr.op > ExprOp::kCall) return nullptr;
  if (expr.op == ExprOp::kCall && expr.name == "case" && !expr.args.empty()) {
    return IsCheapToExpand(expr) ? Compile(AsIf(expr), columns) : nullptr;
  }
  std::vector<Node> args;
  for (const Expr& arg : expr.args) {
    if (!args.emplace_back(Compile(arg, columns))) return nullptr;
  }
  if (expr.op == ExprOp::kCast) {
    const auto type = ColumnType::Parse(expr.name);
    return type ? Cast(*type, std::move(args[0])) : nullptr;
  }
  if (expr.op != ExprOp::kCall && expr.op != ExprOp::kLike) {
    return Condition(expr.op, std::move(args));
  }
  const auto function = FindComputation(expr.op == ExprOp::kLike ? "like" : expr.name, expr.args);
  return function ? Call(*function, std::move(args)) : nullptr;
}

}  // namespace

std::optional<Formula> Formula::Of(const Expr& expr) {
  Formula formula;
  formula.columns_ = ColumnsOf(expr);
  formula.root_ = Compile(expr, formula.columns_);
  return formula.root_ ? std::optional(std::move(formula)) : std::nullopt;
}

Expr FoldConstants(Expr expr) {
  for (Expr& arg : expr.args) arg = FoldConstants(std::move(arg));
  if (expr.is_column() || expr.is_literal() || !std::ranges::all_of(expr.args, &Expr::is_literal)) {
    return expr;
  }
  const Node constant = Compile(expr, {});
  return constant ? Expr::Literal(constant({}).ToValue()) : expr;
}

}  // namespace statstore::estimator
