#include "estimator/expr/types.h"

#include <algorithm>
#include <cmath>

#include "estimator/expr/functions.h"

namespace statstore::estimator {
namespace {

using Kind = ValueKind;

constexpr int kMostDigits = 38;
// As Spark counts them.
constexpr int kDigitsOfInt = 10;
constexpr int kDigitsOfBigint = 20;

bool IsExactNumber(const ColumnType& type) {
  return type.kind == Kind::kInteger || type.kind == Kind::kDecimal;
}

// The digits before and after the point that hold every number added.
struct Digits {
  void Add(const ColumnType& type) {
    const int of_integer = type.bits > 32 ? kDigitsOfBigint : kDigitsOfInt;
    whole = std::max(whole, type.kind == Kind::kInteger ? of_integer : type.precision - type.scale);
    fraction = std::max(fraction, type.scale);
  }
  bool fit() const { return whole + fraction <= kMostDigits; }

  int whole = 0;
  int fraction = 0;
};

SureType TypeOfLiteral(const Value& value) {
  if (value.is_null()) return std::nullopt;
  // Any integer may have been written as a bigint.
  if (value.kind != Kind::kDecimal) return ColumnType{.kind = *value.kind};
  const auto digits = std::ranges::count_if(value.exact.value().ToString(), ::isdigit);
  return ColumnType{
      .kind = Kind::kDecimal, .precision = static_cast<int>(digits), .scale = value.exact->scale()};
}

// The expressions of which a call returns one.
std::vector<const Expr*> Alternatives(const Expr& call) {
  std::vector<const Expr*> alternatives;
  for (size_t i = 0; i < call.args.size(); ++i) {
    const Expr& arg = call.args[i];
    if (arg.op == ExprOp::kCall && arg.name == "when") {
      alternatives.push_back(&arg.args.back());
    } else if (i > 0 || (call.name != "case" && call.name != "if")) {
      alternatives.push_back(&arg);
    }
  }
  std::erase_if(alternatives, [](auto* one) { return one->is_literal() && one->value.is_null(); });
  return alternatives;
}

// For the results that depend on the arguments' types.
SureType DeriveType(ResultType result, const Expr& call, const ColumnTypes& columns) {
  std::vector<ColumnType> args;
  for (const Expr* arg : Alternatives(call)) {
    const SureType type = TypeOf(*arg, columns);
    if (!type) return std::nullopt;
    args.push_back(*type);
  }
  if (args.empty()) return std::nullopt;
  const auto count = [&](Kind kind) { return std::ranges::count(args, kind, &ColumnType::kind); };
  if (result == ResultType::kText) {
    return count(Kind::kBinary) == 0 ? SureType({.kind = Kind::kString}) : std::nullopt;
  }
  if (result == ResultType::kArithmetic) {
    return count(Kind::kInteger) == std::ssize(args) ? SureType({.kind = Kind::kInteger})
                                                     : std::nullopt;
  }
  SureType common;
  for (ColumnType& type : args) {
    if (type.kind == Kind::kInteger && count(Kind::kDecimal) > 0) {
      type = {.kind = Kind::kDecimal, .precision = kDigitsOfBigint};
    }
    common = &type == args.data() ? type : CommonType(common, type);
  }
  return common;
}

SureType TypeOfResult(std::optional<ResultType> result, const Expr& call,
                      const ColumnTypes& columns) {
  switch (result.value_or(ResultType::kUnknown)) {
    case ResultType::kUnknown:
      return std::nullopt;
    case ResultType::kBoolean:
      return ColumnType{.kind = Kind::kBoolean};
    case ResultType::kInteger:
      return ColumnType{.kind = Kind::kInteger};
    case ResultType::kDouble:
      return ColumnType{.kind = Kind::kFloating};
    case ResultType::kDate:
      return ColumnType{.kind = Kind::kDate};
    case ResultType::kTimestamp:
      return ColumnType{.kind = Kind::kTimestamp};
    case ResultType::kFirst:
      return call.args.empty() ? std::nullopt : TypeOf(call.args[0], columns);
    default:
      return DeriveType(*result, call, columns);
  }
}

}  // namespace

SureType TypeOf(const Expr& bound, const ColumnTypes& columns) {
  switch (bound.op) {
    case ExprOp::kColumn:
      return columns(bound.column);
    case ExprOp::kLiteral:
      return TypeOfLiteral(bound.value);
    case ExprOp::kCast: {
      const SureType type = ColumnType::Parse(bound.name);
      const bool may_be_collated =
          type && type->kind == Kind::kString && !TypeOf(bound.args[0], columns);
      return may_be_collated ? std::nullopt : type;
    }
    case ExprOp::kCall:
      return TypeOfResult(FindScalarFunction(bound.name), bound, columns);
    case ExprOp::kAggregate:
      return TypeOfResult(FindAggregateFunction(bound.name), bound, columns);
    case ExprOp::kWindow: {
      const bool counts = bound.name == "row_number" || bound.name == "rank" ||
                          bound.name == "dense_rank" || bound.name == "count";
      return counts ? SureType({.kind = Kind::kInteger}) : std::nullopt;
    }
    case ExprOp::kStar:
    case ExprOp::kScalarSubquery:
      return std::nullopt;
    default:
      return ColumnType{.kind = Kind::kBoolean};
  }
}

SureType CommonType(const SureType& a, const SureType& b) {
  if (!AreAlike(a, b) || a->kind != b->kind) return std::nullopt;
  if (a == b) return a;
  ColumnType common{.kind = a->kind};
  if (a->kind == Kind::kDecimal) {
    common.scale = std::max(a->scale, b->scale);
    common.precision = common.scale + std::max(a->precision - a->scale, b->precision - b->scale);
  }
  // Engines differ on the padding of chars of two lengths.
  return a->padded ? std::nullopt : SureType(common);
}

bool AreAlike(const SureType& a, const SureType& b) {
  if (!a || !b) return false;
  if (IsExactNumber(*a) && IsExactNumber(*b)) {
    Digits digits;
    digits.Add(*a);
    digits.Add(*b);
    return digits.fit();
  }
  return a->kind == b->kind ? a->padded == b->padded : IsTemporal(a->kind) && IsTemporal(b->kind);
}

bool EqualsOneValue(const SureType& type, const Value& literal) {
  if (!type || literal.is_null()) return false;
  if (type->kind == Kind::kString) return literal.kind == Kind::kString;
  if (type->kind == Kind::kFloating) return IsNumeric(literal.kind);
  if (literal.kind != Kind::kString) return AreAlike(type, TypeOfLiteral(literal));
  // Some engines compare text and numbers as doubles.
  const auto value = Coerce(literal, type->kind);
  constexpr long double kExactInDouble = 1e15;
  return value && type->kind != Kind::kDecimal && std::abs(value->number) < kExactInDouble;
}

bool DigitsFit(const Expr& condition, const ColumnTypes& columns) {
  Digits digits;
  AnyPart(condition, [&](const Expr& part) {
    const bool has_own_type = part.is_column() || part.is_literal() || part.op == ExprOp::kCast;
    const SureType type = has_own_type ? TypeOf(part, columns) : std::nullopt;
    if (type && IsExactNumber(*type)) digits.Add(*type);
    return false;
  });
  return digits.fit();
}

}  // namespace statstore::estimator
