#include "estimator/relation/relation.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <numeric>

#include "common/calendar.h"
#include "estimator/expr/types.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

// The calendar year of a date's or timestamp's value.
long double YearOf(long double value, ValueKind kind) {
  constexpr long double kFarthestDay = 1e7;
  const long double days = std::floor(kind == ValueKind::kDate ? value : value / kSecondsPerDay);
  const std::chrono::days since_epoch(
      static_cast<int>(std::clamp(days, -kFarthestDay, kFarthestDay)));
  return static_cast<int>(std::chrono::year_month_day(std::chrono::sys_days(since_epoch)).year());
}

}  // namespace

std::string ColumnEstimate::Summary() const {
  std::string text =
      fmt::format("{}: {} distinct", name, distinct ? FormatFigure(distinct->domain) : "unknown");
  if (null_share > 0) text += fmt::format(", {:.3g}% null", *null_share * 100);
  if (distribution && !distribution->description().empty()) {
    text += ", " + distribution->description();
  }
  return source.empty() ? text : fmt::format("{} ({})", text, source);
}

ColumnTable::ColumnTable(size_t count, std::vector<std::optional<ColumnType>> types)
    : columns_(count), types_(std::move(types)), equal_to_(count) {
  types_.resize(count);
  std::iota(equal_to_.begin(), equal_to_.end(), 0);
}

ColumnEstimate ColumnTable::Describe(const Expr& expr) const {
  if (expr.is_column()) return columns_[expr.column];
  ColumnEstimate result;
  if (expr.is_literal()) {
    const Value& value = expr.value;
    result = {.kind = value.kind,
              .distinct = DistinctCounts::Of(1),
              .null_share = value.is_null() ? 1 : 0,
              .nullable = value.is_null()};
    if (IsNumeric(value.kind) || IsTemporal(value.kind)) {
      result.distribution = Distribution::Uniform(*value.kind, value.number, value.number, true);
    }
  } else if (expr.op == ExprOp::kAggregate) {
    if (expr.name == "count") {
      result = {.kind = ValueKind::kInteger, .null_share = 0, .nullable = false};
    }
  } else if (expr.op == ExprOp::kCall || expr.op == ExprOp::kCast) {
    result = DescribeCall(expr);
  } else if ((expr.op >= ExprOp::kAnd && expr.op <= ExprOp::kIsNull) ||
             expr.op == ExprOp::kExists || expr.op == ExprOp::kInSubquery) {
    result = {
        .kind = ValueKind::kBoolean, .distinct = DistinctCounts::Of(2), .distinct_is_guess = true};
  }
  result.name = FormatExpression(expr);
  return result;
}

ColumnEstimate ColumnTable::DescribeCall(const Expr& call) const {
  // Calendar fields, with their lowest and highest values.
  static const std::map<std::string, std::pair<int, int>> kFields = {
      {"quarter", {1, 4}},   {"month", {1, 12}}, {"day", {1, 31}},    {"dayofmonth", {1, 31}},
      {"dayofweek", {1, 7}}, {"hour", {0, 23}},  {"minute", {0, 59}}, {"weekofyear", {1, 53}}};
  const auto read = ColumnsOf(call);
  if (read.empty()) return {};
  ColumnEstimate result{.distinct = DistinctCounts::Of(1), .distinct_is_guess = true};
  for (const ColumnId column : read) {
    const auto& counts = columns_[column].distinct;
    if (!counts) {
      result.distinct.reset();
      break;
    }
    result.distinct = {std::min(result.distinct->base * counts->base, kMaxRows),
                       std::min(result.distinct->domain * counts->domain, kMaxRows),
                       std::min(result.distinct->present * counts->present, kMaxRows)};
  }
  if (!call.args[0].is_column() || read.size() > 1) return result;

  const ColumnEstimate& operand = columns_[read[0]];
  const auto ranging = [&](ValueKind kind, long double low, long double high) {
    const auto count = static_cast<double>(high - low + 1);
    return ColumnEstimate{.kind = kind,
                          .distinct = DistinctCounts::Of(
                              std::min(count, operand.distinct ? operand.distinct->domain : count)),
                          .null_share = operand.null_share,
                          .distribution = Distribution::Uniform(kind, low, high, true)};
  };
  const auto target = call.op == ExprOp::kCast                        ? KindOfType(call.name)
                      : call.name == "to_date" || call.name == "date" ? ValueKind::kDate
                                                                      : std::optional<ValueKind>();
  const Distribution* spread = operand.distribution.get();
  if (const auto field = kFields.find(call.name); field != kFields.end()) {
    return ranging(ValueKind::kInteger, field->second.first, field->second.second);
  }
  if (call.name == "year" && IsTemporal(operand.kind) && spread != nullptr) {
    const long double last = std::max(spread->low(), spread->end() - 1);
    return ranging(ValueKind::kInteger, YearOf(spread->low(), *operand.kind),
                   YearOf(last, *operand.kind));
  }
  if (target == ValueKind::kDate && operand.kind == ValueKind::kTimestamp && spread != nullptr) {
    return ranging(ValueKind::kDate, std::floor(spread->low() / kSecondsPerDay),
                   std::floor(std::max(spread->low(), spread->end() - 1) / kSecondsPerDay));
  }
  if (target &&
      (target == operand.kind || (operand.kind == ValueKind::kInteger && IsNumeric(target)))) {
    result = operand;
    result.origin.reset();
    result.nullable = true;
  }
  result.kind = target;
  return result;
}

void ColumnTable::Equate(ColumnId a, ColumnId b) {
  const ColumnId first = Representative(a);
  const ColumnId second = Representative(b);
  equal_to_[std::max(first, second)] = std::min(first, second);
}

ColumnId ColumnTable::Representative(ColumnId column) const {
  while (equal_to_[column] != column) column = equal_to_[column] = equal_to_[equal_to_[column]];
  return column;
}

bool ColumnTable::AreAlike(ColumnId a, ColumnId b) const {
  return estimator::AreAlike(types_[a], types_[b]);
}

bool Relation::Has(ColumnId column) const { return std::ranges::binary_search(columns, column); }

double ChanceOfAny(double chance, double trials) {
  if (trials <= 0) return 0;
  return chance >= 1 ? 1 : -std::expm1(std::log1p(-chance) * trials);
}

void Thin(ColumnEstimate& column, double rows, double kept) {
  if (column.origin) column.origin->surviving_rows = std::min(column.origin->surviving_rows, kept);
  if (!column.distinct) return;
  double& present = column.distinct->present;
  if (kept < rows) {
    present *= ChanceOfAny(kept / rows, std::max(1.0, rows * column.NonNullShare() / present));
  }
  present = std::max(1.0, std::min(present, kept));
}

void AppendToUnion(ColumnEstimate& merged, double rows_so_far, const ColumnEstimate& column,
                   double rows) {
  const bool nullable = merged.nullable || column.nullable;
  const bool is_assumed = merged.not_null_is_assumed || column.not_null_is_assumed;
  if (rows_so_far == 0) merged = column;
  merged.nullable = nullable;
  merged.not_null_is_assumed = is_assumed;
  merged.origin.reset();
  merged.is_row_number = false;
  if (rows_so_far == 0 || rows == 0) return;

  const Distribution* a = merged.distribution.get();
  const Distribution* b = column.distribution.get();
  const bool comparable = a != nullptr && b != nullptr && merged.kind == column.kind;
  if (merged.distinct && column.distinct) {
    // Without ranges the smaller set is taken to lie within the larger, unless it is one value,
    // such as a literal that tags each input.
    double overlap = column.distinct->domain == 1 && column.name != merged.name ? 0 : 1;
    if (comparable) {
      overlap = std::max(a->RangeShare(b->low(), b->end()), b->RangeShare(a->low(), a->end()));
    }
    const DistinctCounts first = *merged.distinct;
    const DistinctCounts& second = *column.distinct;
    const double domain =
        first.domain + second.domain - overlap * std::min(first.domain, second.domain);
    const double shared =
        overlap * first.present * second.present / std::max(first.domain, second.domain);
    merged.distinct = {std::max({first.base, second.base, domain}), domain,
                       std::min(domain, first.present + second.present - shared)};
  } else {
    merged.distinct.reset();
  }
  merged.distinct_is_guess |= column.distinct_is_guess;
  merged.distribution = comparable ? a->Spanning(*b) : nullptr;
  if (merged.null_share && column.null_share) {
    merged.null_share =
        (*merged.null_share * rows_so_far + *column.null_share * rows) / (rows_so_far + rows);
  } else {
    merged.null_share.reset();
  }
  if (!merged.kind) merged.kind = column.kind;
  merged.source = "the inputs of a union";
}

}  // namespace statstore::estimator
