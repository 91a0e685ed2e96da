#include "estimator/expr/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

namespace statstore::estimator {
namespace {

constexpr size_t kLongestText = 200;

std::string_view InfixSymbol(const Expr& expr) {
  switch (expr.op) {
    case ExprOp::kAnd:
      return "AND";
    case ExprOp::kOr:
      return "OR";
    case ExprOp::kEqual:
      return "=";
    case ExprOp::kNullSafeEqual:
      return "<=>";
    case ExprOp::kNotEqual:
      return "<>";
    case ExprOp::kLess:
      return "<";
    case ExprOp::kLessOrEqual:
      return "<=";
    case ExprOp::kGreater:
      return ">";
    case ExprOp::kGreaterOrEqual:
      return ">=";
    case ExprOp::kLike:
      return "LIKE";
    case ExprOp::kCall:
      if (expr.args.size() == 2 && std::ispunct(static_cast<unsigned char>(expr.name[0])) != 0) {
        return expr.name;
      }
      return {};
    default:
      return {};
  }
}

// Stops descending once the text is long enough, so that its cost does not grow with the input.
class ExpressionWriter {
 public:
  void List(std::span<const Expr> list, std::string_view separator, const Expr* parent = nullptr) {
    for (const Expr& item : list) {
      if (text_.size() > kLongestText) return;
      if (&item != list.data()) text_ += separator;
      const bool logical = parent == nullptr || parent->op <= ExprOp::kOr;
      const bool enclose =
          logical ? item.op == ExprOp::kOr && separator == " AND " : !InfixSymbol(item).empty();
      if (enclose) text_ += '(';
      Write(item);
      if (enclose) text_ += ')';
    }
  }

  std::string Finish() && {
    if (text_.size() <= kLongestText) return std::move(text_);
    size_t end = kLongestText;
    while (end > 0 && (text_[end] & 0xc0) == 0x80) --end;  // Keeps UTF-8 sequences whole.
    return text_.substr(0, end) + "...";
  }

 private:
  void Enclosed(std::string_view before, std::span<const Expr> list, std::string_view after) {
    text_ += before;
    List(list, ", ");
    text_ += after;
  }

  void Write(const Expr& expr) {
    const std::span args(expr.args);
    if (const std::string_view symbol = InfixSymbol(expr); !symbol.empty()) {
      return List(args, fmt::format(" {} ", symbol), &expr);
    }
    switch (expr.op) {
      case ExprOp::kColumn:
        text_ += expr.path.empty() ? expr.name : fmt::to_string(fmt::join(expr.path, "."));
        return;
      case ExprOp::kStar:
        text_ += '*';
        return;
      case ExprOp::kLiteral:
        return WriteLiteral(expr.value);
      case ExprOp::kNot:
        if (args[0].op == ExprOp::kIsNull) return Enclosed("", args[0].args, " IS NOT NULL");
        return Enclosed("NOT (", args, ")");
      case ExprOp::kBetween:
        Enclosed("", args.first(1), " BETWEEN ");
        return List(args.subspan(1), " AND ");
      case ExprOp::kIn:
        Enclosed("", args.first(1), " IN ");
        return Enclosed("(", args.subspan(1), ")");
      case ExprOp::kIsNull:
        return Enclosed("", args, " IS NULL");
      case ExprOp::kCast:
        return Enclosed("CAST(", args, " AS " + expr.name + ")");
      case ExprOp::kExists:
        return Enclosed("EXISTS (subquery)", {}, "");
      case ExprOp::kInSubquery:
        return Enclosed("", args, " IN (subquery)");
      case ExprOp::kScalarSubquery:
        return Enclosed("(subquery)", {}, "");
      default:
        return Enclosed(expr.name + "(", args,
                        expr.op == ExprOp::kAggregate && args.empty() ? "*)" : ")");
    }
  }

  void WriteLiteral(const Value& value) {
    const std::string_view quote =
        value.kind == ValueKind::kString || IsTemporal(value.kind) ? "'" : "";
    text_ += value.is_null() ? "NULL" : fmt::format("{0}{1}{0}", quote, value.text);
  }

  std::string text_;
};

}  // namespace

Expr Expr::Named(std::vector<std::string> path) {
  return {.op = ExprOp::kColumn, .path = std::move(path)};
}

Expr Expr::Bound(ColumnId column, std::string name) {
  return {.op = ExprOp::kColumn, .name = std::move(name), .column = column};
}

Expr Expr::Literal(Value value) { return {.value = std::move(value)}; }

Expr Expr::Unary(ExprOp op, Expr operand) {
  Expr result{.op = op};
  result.args.push_back(std::move(operand));
  return result;
}

Expr Expr::Binary(ExprOp op, Expr left, Expr right) {
  Expr result = Unary(op, std::move(left));
  result.args.push_back(std::move(right));
  return result;
}

Expr Expr::Call(std::string name, std::vector<Expr> args) {
  return {.op = ExprOp::kCall, .args = std::move(args), .name = std::move(name)};
}

ExprOp Mirror(ExprOp op) {
  if (op == ExprOp::kLess) return ExprOp::kGreater;
  if (op == ExprOp::kGreater) return ExprOp::kLess;
  if (op == ExprOp::kLessOrEqual) return ExprOp::kGreaterOrEqual;
  if (op == ExprOp::kGreaterOrEqual) return ExprOp::kLessOrEqual;
  return op;
}

std::vector<ColumnId> ColumnsOf(const Expr& expr) {
  std::vector<ColumnId> columns;
  AnyPart(expr, [&](const Expr& part) {
    if (part.is_column()) columns.push_back(part.column);
    return false;
  });
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

size_t CountTerms(const Expr& expr) {
  size_t terms = 1;
  for (const Expr& arg : expr.args) terms += CountTerms(arg);
  return terms;
}

bool SameExpression(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.op != b.op || a.subquery != b.subquery) return false;
  if (a.is_column()) return a.column == b.column;
  return a.name == b.name && a.value == b.value && a.is_plain_aggregate == b.is_plain_aggregate &&
         a.is_distinct_aggregate == b.is_distinct_aggregate && a.window_keys == b.window_keys &&
         std::ranges::equal(a.args, b.args, SameExpression);
}

bool RejectsNull(const Expr& condition, ColumnId column) {
  const auto is_column = [&](const Expr& arg) { return arg.is_column() && arg.column == column; };
  const auto rejects = [&](const Expr& arg) { return RejectsNull(arg, column); };
  // Whether the result is NULL, which NOT leaves as it is.
  const auto yields_null = [&](const Expr& test) {
    if (IsComparison(test.op) || test.op == ExprOp::kLike) {
      return test.op != ExprOp::kNullSafeEqual && std::ranges::any_of(test.args, is_column);
    }
    if (test.op == ExprOp::kBetween || test.op == ExprOp::kIn) return is_column(test.args[0]);
    return is_column(test);
  };
  if (condition.op == ExprOp::kAnd) return std::ranges::any_of(condition.args, rejects);
  if (condition.op == ExprOp::kOr) return std::ranges::all_of(condition.args, rejects);
  if (condition.op != ExprOp::kNot) return yields_null(condition);
  const Expr& negated = condition.args[0];
  return negated.op == ExprOp::kIsNull ? is_column(negated.args[0]) : yields_null(negated);
}

void AppendConjuncts(Expr condition, std::vector<Expr>& conjuncts) {
  if (condition.op == ExprOp::kAnd) {
    for (Expr& part : condition.args) AppendConjuncts(std::move(part), conjuncts);
  } else if (!condition.is_literal() || condition.value != Value::Boolean(true)) {
    conjuncts.push_back(std::move(condition));
  }
}

std::string FormatExpression(const Expr& expr) {
  ExpressionWriter writer;
  writer.List({&expr, 1}, "");
  return std::move(writer).Finish();
}

std::string FormatExpressions(const std::vector<Expr>& list, std::string_view separator) {
  ExpressionWriter writer;
  writer.List(list, list.size() > 1 ? separator : "");
  return std::move(writer).Finish();
}

}  // namespace statstore::estimator
