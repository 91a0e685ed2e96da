#include "estimator/model/plain/selectivity.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "estimator/expr/formula.h"
#include "estimator/guarantees/keys.h"

namespace statstore::estimator {
namespace {

constexpr double kAssumedDistinct = 10;
constexpr double kAssumedNullShare = 0.1;
constexpr double kAssumedRangeShare = 1.0 / 3;
constexpr double kAssumedPatternShare = 0.1;
constexpr double kAssumedShare = 0.5;

// The shares of rows for which a condition is true and false. It is NULL for the rest.
struct Shares {
  double yes = 0;
  double no = 0;
};

// A condition that compares one subject with literals stays a set for as long as it can.
struct Condition {
  const Expr* subject = nullptr;
  ValueSet values;
  // The outcome where the subject is NULL. Empty for NULL.
  std::optional<bool> when_null;
  // Without a subject.
  Shares shares;
};

Condition Negation(Condition condition) {
  if (condition.subject != nullptr) condition.values = condition.values.Complement();
  if (condition.when_null) condition.when_null = !*condition.when_null;
  std::swap(condition.shares.yes, condition.shares.no);
  return condition;
}

// The sizes of a window's partitions are taken to have a geometric distribution.
double ShareOfRanks(double first_share, const Interval& ranks) {
  const auto below = [&](long double rank) {
    return ChanceOfAny(first_share, static_cast<double>(std::ceil(rank)) - 1);
  };
  return below(ranks.to.number) - below(ranks.from.number);
}

// The first few ranks follow mostly from the number of partitions.
bool DependsOnSizes(const Interval& ranks) {
  constexpr long double kFewRanks = 5;
  return ranks.from.number > kFewRanks ||
         (std::isfinite(ranks.to.number) && ranks.to.number > kFewRanks);
}

class ConditionReader {
 public:
  ConditionReader(const ColumnTable& columns, Reasoning& why) : columns_(columns), why_(why) {}

  // The parts of an AND or an OR, with those on the same subject merged into one.
  std::vector<Condition> Merge(std::vector<Condition> parts, bool is_or) const {
    std::vector<Condition> merged;
    std::vector<std::vector<ValueSet>> sets;
    std::map<ColumnId, size_t> column_slots;
    for (Condition& part : parts) {
      const size_t slot = FindSlot(part, merged, column_slots);
      if (slot == merged.size()) {
        merged.push_back({part.subject, {}, part.when_null, part.shares});
        sets.emplace_back();
      } else if (part.when_null != !is_or && merged[slot].when_null != is_or) {
        merged[slot].when_null = part.when_null;
      }
      sets[slot].push_back(std::move(part.values));
    }
    for (size_t i = 0; i < merged.size(); ++i) {
      merged[i].values = is_or ? ValueSet::Union(sets[i]) : ValueSet::Intersection(sets[i]);
    }
    return merged;
  }

  std::vector<Condition> ReadAll(const std::vector<Expr>& list) {
    std::vector<Condition> conditions;
    conditions.reserve(list.size());
    for (const Expr& expr : list) conditions.push_back(Read(expr));
    return conditions;
  }

  Shares Measure(const Condition& condition) {
    if (condition.subject == nullptr) return condition.shares;
    const ColumnEstimate column = columns_.Describe(*condition.subject);
    const double inside = ShareOfValues(condition.values, column);
    const bool only_tests_null =
        condition.values.intervals().empty() || condition.values.Complement().intervals().empty();
    double nulls = column.null_share.value_or(0);
    if (!column.null_share && column.nullable && (only_tests_null || condition.when_null == true)) {
      why_.Guess(fmt::format("no null count for {}; assumed {}", column.name, kAssumedNullShare));
      nulls = kAssumedNullShare;
    }
    if (column.distinct || column.null_share) why_.Cite(column.Summary());
    return {(1 - nulls) * inside + (condition.when_null == true ? nulls : 0),
            (1 - nulls) * (1 - inside) + (condition.when_null == false ? nulls : 0)};
  }

  // Of the column's non-null rows.
  double ShareOfValues(const ValueSet& values, const ColumnEstimate& column) {
    if (!values.OnlyPoints() && !column.first_share) {
      const ValueSet excluded = values.Complement();
      if (excluded.OnlyPoints()) return 1 - ShareOfValues(excluded, column);
    }
    double share = 0;
    for (const Interval& interval : values.intervals()) {
      if (column.first_share) {
        share += ShareOfRanks(*column.first_share, interval);
        if (DependsOnSizes(interval)) why_.Guess("assumed the sizes of the window's partitions");
      } else if (column.distribution) {
        // A range needs the distinct count only as a floor, so its absence is no guess.
        const bool needs_count = interval.IsPoint() || column.distinct;
        share += column.distribution->Share(interval, needs_count ? Domain(column) : 1e9);
      } else if (interval.IsPoint()) {
        share += 1 / Domain(column);
      } else {
        why_.Guess(fmt::format("no range for {}; assumed each bound keeps 1/3", column.name));
        const bool two_bounds =
            std::isfinite(interval.from.number) && std::isfinite(interval.to.number);
        share += kAssumedRangeShare * (two_bounds ? kAssumedRangeShare : 1);
      }
    }
    return std::min(share, 1.0);
  }

 private:
  static size_t FindSlot(const Condition& part, const std::vector<Condition>& merged,
                         std::map<ColumnId, size_t>& column_slots) {
    if (part.subject == nullptr) return merged.size();
    if (part.subject->is_column()) {
      return column_slots.try_emplace(part.subject->column, merged.size()).first->second;
    }
    constexpr size_t kMostSearched = 100;
    for (size_t i = 0; i < std::min(merged.size(), kMostSearched); ++i) {
      if (merged[i].subject != nullptr && SameExpression(*merged[i].subject, *part.subject)) {
        return i;
      }
    }
    return merged.size();
  }

  double Domain(const ColumnEstimate& column) {
    if (!column.distinct) {
      why_.Guess(
          fmt::format("no distinct count for {}; assumed {}", column.name, kAssumedDistinct));
      return kAssumedDistinct;
    }
    if (column.distinct_is_guess) {
      why_.Guess(fmt::format("assumed {} distinct values of {}",
                             FormatFigure(column.distinct->domain), column.name));
    }
    return column.distinct->domain;
  }

  Condition Assume(const Expr& expr, double share, double non_null = 1) {
    why_.Guess(fmt::format("cannot evaluate {}; assumed {:.3g}", FormatExpression(expr), share));
    return {.shares = {non_null * share, non_null * (1 - share)}};
  }

  Condition Read(const Expr& expr) {
    const auto& args = expr.args;
    if (IsComparison(expr.op)) {
      const bool mirrored = args[0].is_literal() || (!args[0].is_column() && args[1].is_column() &&
                                                     ColumnsOf(args[0]).empty());
      const Expr& subject = args[mirrored ? 1 : 0];
      return Compare(mirrored ? Mirror(expr.op) : expr.op, subject, columns_.Describe(subject),
                     args[mirrored ? 0 : 1], expr);
    }
    switch (expr.op) {
      case ExprOp::kLiteral:
        if (expr.value.is_null()) return {};
        return {.shares = expr.value.number != 0 ? Shares{1, 0} : Shares{0, 1}};
      case ExprOp::kColumn:
        return {&expr, ValueSet::Comparing(ExprOp::kEqual, {1}, false)};
      case ExprOp::kNot:
        return Negation(Read(args[0]));
      case ExprOp::kAnd:
      case ExprOp::kOr:
        return Connect(ReadAll(args), expr.op == ExprOp::kOr);
      case ExprOp::kIsNull:
        return {&args[0], {}, true};
      case ExprOp::kIn:
      case ExprOp::kBetween:
        return CompareWithEach(expr);
      case ExprOp::kLike:
        return Like(expr);
      default:
        return Assume(expr, kAssumedShare);
    }
  }

  Condition Connect(std::vector<Condition> parts, bool is_or) {
    std::vector<Condition> merged = Merge(std::move(parts), is_or);
    if (merged.size() == 1) return std::move(merged[0]);
    // An OR is false when all its parts are false, and true unless none is true; AND mirrors it.
    double all = 1;
    double none = 1;
    for (const Condition& part : merged) {
      const Shares shares = Measure(part);
      all *= is_or ? shares.no : shares.yes;
      none *= 1 - (is_or ? shares.yes : shares.no);
    }
    return {.shares = is_or ? Shares{1 - none, all} : Shares{all, 1 - none}};
  }

  Condition CompareWithEach(const Expr& expr) {
    const ColumnEstimate subject = columns_.Describe(expr.args[0]);
    const bool is_in = expr.op == ExprOp::kIn;
    std::vector<Condition> parts;
    for (size_t i = 1; i < expr.args.size(); ++i) {
      const ExprOp end_test = i == 1 ? ExprOp::kGreaterOrEqual : ExprOp::kLessOrEqual;
      parts.push_back(
          Compare(is_in ? ExprOp::kEqual : end_test, expr.args[0], subject, expr.args[i], expr));
    }
    return Connect(std::move(parts), is_in);
  }

  // `subject op other`, as a part of `whole`. `described` is the subject's estimate.
  Condition Compare(ExprOp op, const Expr& subject, const ColumnEstimate& described,
                    const Expr& operand, const Expr& whole) {
    const bool null_safe = op == ExprOp::kNullSafeEqual;
    // Whether a NULL passes must not rest on what only a Formula computes.
    const Expr other = null_safe ? operand : FoldConstants(operand);
    if (other.is_literal()) {
      if (other.value.is_null()) return null_safe ? Condition{&subject, {}, true} : Condition{};
      if (other.value.kind == ValueKind::kBoolean && null_safe && !subject.is_column()) {
        const Shares inner = Measure(Read(subject));
        const double share = other.value.number != 0 ? inner.yes : inner.no;
        return {.shares = {share, 1 - share}};
      }
      if (const auto position = Position::Of(other.value, described.kind)) {
        const auto kind = described.kind ? described.kind : other.value.kind;
        const bool is_text = kind == ValueKind::kString || kind == ValueKind::kBinary;
        return {&subject, ValueSet::Comparing(op, *position, is_text),
                null_safe ? std::optional(false) : std::nullopt};
      }
    }
    const ColumnEstimate second = columns_.Describe(other);
    const double non_null = described.NonNullShare() * second.NonNullShare();
    if (IsInequality(op)) return Assume(whole, kAssumedRangeShare, non_null);

    double domain = 1;
    if (!subject.is_column() || !other.is_column() ||
        columns_.Representative(subject.column) != columns_.Representative(other.column)) {
      // An operand without columns is one value, even if not a known one.
      for (const auto& [expr, column] : {std::pair(&subject, &described), {&other, &second}}) {
        if (!AnyPart(*expr, [](const Expr& part) { return part.is_column(); })) continue;
        domain = std::max(domain, Domain(*column));
        if (column->distinct) why_.Cite(column->Summary());
      }
      if (domain == 1 && !described.distinct) return Assume(whole, 1 / kAssumedDistinct);
    }
    const Condition equal{
        .shares = {non_null / domain, (null_safe ? 1 : non_null) - non_null / domain}};
    return op == ExprOp::kNotEqual ? Negation(equal) : equal;
  }

  Condition Like(const Expr& expr) {
    const Expr& subject = expr.args[0];
    const Expr& pattern = expr.args[1];
    const ColumnEstimate described = columns_.Describe(subject);
    if (pattern.is_literal()) {
      const std::string& text = pattern.value.text;
      if (text.find_first_of("%_\\") == std::string::npos) {
        return Compare(ExprOp::kEqual, subject, described, pattern, expr);
      }
      if (text.find_first_not_of('%') == std::string::npos) {
        return {&subject, ValueSet().Complement()};
      }
    }
    const double one_value = described.distinct ? 1 / described.distinct->domain : 0;
    return Assume(expr, std::clamp(one_value, kAssumedPatternShare, kAssumedShare),
                  described.NonNullShare());
  }

  const ColumnTable& columns_;
  Reasoning& why_;
};

// Keeps only the values that `condition` lets through. `share` is its selectivity.
void NarrowColumn(ColumnEstimate& column, const Condition& condition, double share,
                  double share_of_values) {
  const double nulls = condition.when_null == true ? column.null_share.value_or(share) : 0;
  column.null_share = share > 0 ? std::min(1.0, nulls / share) : 0;
  const double domain = column.distinct ? column.distinct->domain : kAssumedDistinct;
  if (column.distribution) {
    column.distribution = column.distribution->Within(condition.values, domain);
  }
  const auto points = static_cast<double>(condition.values.intervals().size());
  if (!column.distinct) {
    if (condition.values.OnlyPoints() && points > 0) column.distinct = DistinctCounts::Of(points);
    return;
  }
  const double kept =
      std::clamp(condition.values.OnlyPoints() ? points : domain * share_of_values, 1.0, domain);
  column.distinct->present = std::max(1.0, column.distinct->present * kept / domain);
  column.distinct->domain = kept;
}

}  // namespace

double Selectivity(const std::vector<Expr>& conjuncts, const ColumnTable& columns, Reasoning& why) {
  ConditionReader reader(columns, why);
  double share = 1;
  for (const Condition& part : reader.Merge(reader.ReadAll(conjuncts), false)) {
    share *= reader.Measure(part).yes;
  }
  return share;
}

void ApplyFilter(const std::vector<Expr>& conjuncts, Relation& relation, ColumnTable& columns,
                 Reasoning& why, std::optional<double> known_rows) {
  why.rule = "input rows x selectivity, with columns taken as independent";
  ConditionReader reader(columns, why);
  double selectivity = 1;
  std::map<ColumnId, double> own_shares;
  const std::vector<ColumnId> fixed = FixedColumns(conjuncts, columns);
  for (const Condition& part : reader.Merge(reader.ReadAll(conjuncts), false)) {
    const double share = reader.Measure(part).yes;
    selectivity *= share;
    if (part.subject == nullptr || !part.subject->is_column()) continue;
    const ColumnId id = part.subject->column;
    ColumnEstimate& column = columns[id];
    NarrowColumn(column, part, share, reader.ShareOfValues(part.values, column));
    own_shares[id] = share;
    if (part.when_null != true) column.RuleOutNull();
  }
  why.Cite("selectivity " + FormatFigure(selectivity));

  double rows =
      std::min(relation.rows, known_rows.value_or(AtLeastOneRow(relation.rows * selectivity)));
  if (rows > 1 && !known_rows && !fixed.empty() &&
      FindKeyWithin(relation.keys, fixed, columns) != nullptr) {
    why.rule = "every column of a key is fixed, so at most one row";
    rows = 1;
  }
  for (const ColumnId id : relation.columns) {
    const auto own = own_shares.find(id);
    Thin(columns[id], relation.rows * (own != own_shares.end() ? own->second : 1), rows);
  }
  relation.rows = rows;

  ShortenKeys(relation, fixed, columns);
  for (const Expr& conjunct : conjuncts) {
    const auto& args = conjunct.args;
    for (const Expr& arg : args | std::views::take(2)) {
      if (arg.is_column() && RejectsNull(conjunct, arg.column)) {
        columns[arg.column].RuleOutNull();
        columns[arg.column].null_share = 0;
      }
    }
    if (conjunct.op == ExprOp::kEqual && args[0].is_column() && args[1].is_column() &&
        columns.AreAlike(args[0].column, args[1].column)) {
      columns.Equate(args[0].column, args[1].column);
    }
  }
}

}  // namespace statstore::estimator
