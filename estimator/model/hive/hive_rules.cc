#include "estimator/model/hive/hive_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/calendar.h"
#include "estimator/expr/value_set.h"
#include "estimator/guarantees/keys.h"
#include "stats/kll_sketch.h"

namespace statstore::estimator {
namespace {

// The largest distinct count among the columns of `expr`. Nothing when one of them has none.
std::optional<double> LargestDistinct(const Expr& expr, const ColumnTable& columns,
                                      Reasoning& why) {
  double largest = 1;
  for (const ColumnId id : ColumnsOf(expr)) {
    if (!columns[id].distinct) {
      why.Guess("no distinct count for " + columns[id].name);
      return std::nullopt;
    }
    why.Cite(columns[id].Summary());
    largest = std::max(largest, columns[id].distinct->domain);
  }
  return largest;
}

bool IsNotNullTest(const Expr& expr) {
  return expr.op == ExprOp::kNot && expr.args[0].op == ExprOp::kIsNull;
}

class HiveSelectivity {
 public:
  HiveSelectivity(const Relation& input, const ColumnTable& columns, Reasoning& why)
      : input_(input), columns_(columns), why_(why) {}

  // Nothing when Hive would not know.
  std::optional<double> Of(const Expr& expr) {
    if (expr.is_literal()) return expr.value.number != 0 ? 1 : 0;
    if (ReadsOnlyPartitionKeys(expr)) return 1;
    if (expr.is_column()) return 0.5;
    if (expr.op == ExprOp::kAnd) return OfAll(expr.args);
    if (expr.op == ExprOp::kOr) return OfAny(expr.args);
    if (const auto share = FromSketch(expr)) return share;
    if (IsInequality(expr.op)) return 1.0 / 3;
    if (IsNotNullTest(expr) && input_.chain) {
      double nulls = 0;
      for (const ColumnId id : ColumnsOf(expr)) {
        nulls = std::max(nulls, 1 - columns_[id].NonNullShare());
      }
      return 1 - nulls;
    }
    const auto distinct = LargestDistinct(expr, columns_, why_);
    if (!distinct) return std::nullopt;
    if (expr.op == ExprOp::kNot || expr.op == ExprOp::kNotEqual) {
      return *distinct > 1 ? (*distinct - 1) / *distinct : 1;
    }
    const auto values = static_cast<double>(expr.op == ExprOp::kIn ? expr.args.size() - 1 : 1);
    return std::min(1.0, values / *distinct);
  }

  double OfAll(const std::vector<Expr>& parts) {
    double product = 1;
    for (const Expr& part : parts) product *= Of(part).value_or(1);
    return product;
  }

 private:
  double OfAny(const std::vector<Expr>& parts) {
    double none = 1;
    for (const Expr& part : parts) {
      const double share = Of(part).value_or(0.99);
      // The margin keeps rounding in rows x (1 / rows) from passing as more than one row.
      if (input_.rows * share > 1 + 1e-9 && share < 1) none *= 1 - share;
    }
    return 1 - none;
  }

  bool ReadsOnlyPartitionKeys(const Expr& expr) const {
    const auto read = ColumnsOf(expr);
    return input_.chain && !read.empty() && std::ranges::all_of(read, [&](ColumnId id) {
             const auto& origin = columns_[id].origin;
             return origin && origin->position + origin->table->partition_key_count >=
                                  origin->table->columns.size();
           });
  }

  // Hive compares 32-bit floats, and does not mirror the operator for a literal on the left.
  std::optional<double> FromSketch(const Expr& expr) {
    const bool negated = expr.op == ExprOp::kNot && expr.args[0].op == ExprOp::kBetween;
    const Expr& test = negated ? expr.args[0] : expr;
    if (!input_.chain || (!IsInequality(test.op) && test.op != ExprOp::kBetween)) {
      return std::nullopt;
    }
    const Expr& subject = test.args[IsInequality(test.op) && test.args[0].is_literal() ? 1 : 0];
    if (!subject.is_column()) return std::nullopt;
    const ColumnEstimate& column = columns_[subject.column];
    if (!column.origin || column.origin->stats == nullptr) return std::nullopt;

    std::vector<float> ends;
    for (const Expr& arg : test.args) {
      if (&arg == &subject) continue;
      const auto end = arg.is_literal() ? Position::Of(arg.value, column.kind) : std::nullopt;
      if (!end) return std::nullopt;
      ends.push_back(
          static_cast<float>(end->number * (column.kind == ValueKind::kDate ? kSecondsPerDay : 1)));
    }
    if (ends.size() == 2 && ends[0] == ends[1]) return std::nullopt;
    const auto sketch = KllSketch::Parse(column.origin->stats->kll_sketch);
    if (!sketch) return std::nullopt;
    double inside = 0;
    for (const auto& [value, weight] : sketch->SortedItems()) {
      const bool passes = test.op == ExprOp::kBetween       ? ends[0] <= value && value <= ends[1]
                          : test.op == ExprOp::kLess        ? value < ends[0]
                          : test.op == ExprOp::kLessOrEqual ? value <= ends[0]
                          : test.op == ExprOp::kGreater     ? value > ends[0]
                                                            : value >= ends[0];
      if (passes) inside += static_cast<double>(weight);
    }
    why_.Cite(column.name + ": KLL sketch");
    const double share = std::min(1.0, inside / std::max(1.0, column.origin->rows));
    return negated ? 1 - share : share;
  }

  const Relation& input_;
  const ColumnTable& columns_;
  Reasoning& why_;
};

// The distinct values expected among `rows` rows drawn from `distinct` values.
double DistinctAfterJoin(double distinct, double rows) {
  return std::max(1.0, std::min({distinct * ChanceOfAny(1 / distinct, rows), distinct, rows}));
}

double ResidualGuess(const Expr& conjunct) {
  if (IsNotNullTest(conjunct)) return 0.9;
  if (conjunct.op == ExprOp::kEqual) return 0.15;
  return IsComparison(conjunct.op) ? 0.5 : 0.25;
}

class HiveJoin {
 public:
  HiveJoin(JoinType type, const JoinCondition& condition, const BySide<Relation>& inputs,
           const ColumnTable& columns, Reasoning& why)
      : type_(type), condition_(condition), inputs_(inputs), columns_(columns), why_(why) {}

  double Rows() {
    if (const auto rows = ByDeclaredKey()) return *rows;
    if (const auto rows = ByGuessedKey()) return *rows;
    return ByDistinctCounts();
  }

 private:
  bool MayBeKeySide(size_t side) const {
    return type_ == JoinType::kInner ||
           type_ == (side == kLeftSide ? JoinType::kRight : JoinType::kLeft);
  }

  std::optional<double> ByDeclaredKey() {
    const auto match = MatchForeignKey(condition_, columns_);
    if (!match || !match->declared->rely || !MayBeKeySide(match->parent_side)) return std::nullopt;
    const size_t side = match->parent_side;
    const auto& chain = inputs_[side].chain;
    const Key* key = chain ? FindKeyWithin(inputs_[side].keys, chain->filtered, columns_) : nullptr;
    const bool simple = chain && (chain->filtered.empty() ||
                                  (key != nullptr && key->evidence == Evidence::kDeclared));
    double residual = 1;
    for (size_t i = 0; i < condition_.equalities.size(); ++i) {
      if (std::ranges::count(match->equalities, i) == 0) {
        residual *= ResidualGuess(*condition_.equalities[i].conjunct);
      }
    }
    for (const auto* list : {&condition_.one_sided[kLeftSide], &condition_.one_sided[kRightSide],
                             &condition_.others}) {
      for (const Expr& conjunct : *list) residual *= ResidualGuess(conjunct);
    }
    if (residual < 1) why_.Guess("other conditions keep " + FormatFigure(residual));
    why_.rule =
        "Hive, declared foreign key: foreign-key rows x min(1, key-side selectivity x NDV scaling)";
    return KeyJoinRows(side, match->equalities, simple) * residual;
  }

  std::optional<double> ByGuessedKey() {
    if (condition_.equalities.size() != 1 || !condition_.others.empty() ||
        !condition_.one_sided[kLeftSide].empty() || !condition_.one_sided[kRightSide].empty()) {
      return std::nullopt;
    }
    BySide<bool> is_key{};
    for (const size_t side : {kLeftSide, kRightSide}) {
      const auto read = ColumnsOf(*condition_.equalities[0].operands[side]);
      if (read.size() != 1) return std::nullopt;
      is_key[side] =
          MayBeKeySide(side) && FindKeyWithin(inputs_[side].keys, read, columns_) != nullptr;
    }
    if (!is_key[kLeftSide] && !is_key[kRightSide]) return std::nullopt;
    const bool right = is_key[kRightSide] &&
                       (!is_key[kLeftSide] || inputs_[kRightSide].rows < inputs_[kLeftSide].rows);
    const size_t side = right ? kRightSide : kLeftSide;
    why_.rule = "Hive, key join: foreign-key rows x min(1, key-side selectivity x NDV scaling)";
    return KeyJoinRows(side, {0}, inputs_[side].chain && inputs_[side].chain->filtered.empty());
  }

  double KeyJoinRows(size_t side, const std::vector<size_t>& equalities, bool simple) {
    const Relation& keyed = inputs_[side];
    const double selectivity = keyed.chain ? keyed.rows / std::max(1.0, keyed.chain->scan_rows) : 1;
    double scaling = 1;
    if (simple) {
      BySide<std::optional<double>> distinct = {1, 1};
      for (const size_t s : {kLeftSide, kRightSide}) {
        for (const size_t i : equalities) {
          const auto count = LargestDistinct(*condition_.equalities[i].operands[s], columns_, why_);
          const double rows = inputs_[s].chain ? inputs_[s].chain->scan_rows : inputs_[s].rows;
          distinct[s] = count && distinct[s]
                            ? std::optional(std::min(*distinct[s] * *count, std::max(*count, rows)))
                            : std::nullopt;
        }
      }
      if (distinct[kLeftSide] && distinct[kRightSide]) {
        scaling = *distinct[side] / *distinct[1 - side];
      }
    }
    why_.Cite(fmt::format(
        "the key side is the {}; foreign-key rows {}, key-side selectivity {}, NDV scaling {}",
        side == kLeftSide ? "left" : "right", FormatFigure(inputs_[1 - side].rows),
        FormatFigure(selectivity), FormatFigure(scaling)));
    return inputs_[1 - side].rows * std::min(1.0, selectivity * scaling);
  }

  // Several equalities are taken as wholly correlated, which is Hive's default since 3.1.
  double ByDistinctCounts() {
    const double left = inputs_[kLeftSide].rows;
    const double right = inputs_[kRightSide].rows;
    double divisor = 1;
    for (const JoinEquality& equality : condition_.equalities) {
      const auto distinct = LargestDistinct(*equality.conjunct, columns_, why_);
      divisor = distinct ? std::max(divisor, *distinct) : 1;
      if (!distinct) break;
    }
    const double pairs = ReturnsLeftOnly(type_) ? left : left * right;
    double selectivity = 1 / std::max(1.0, std::min(divisor, pairs));
    why_.rule = ReturnsLeftOnly(type_) ? "Hive: left rows x selectivity"
                                       : "Hive: left rows x right rows x selectivity";
    if (type_ == JoinType::kAnti) selectivity = 1 - selectivity;
    if (type_ == JoinType::kFull) selectivity = 1;
    if (type_ == JoinType::kLeft) selectivity = std::max(selectivity, 1 / std::max(1.0, right));
    if (type_ == JoinType::kRight) selectivity = std::max(selectivity, 1 / std::max(1.0, left));
    why_.Cite("selectivity " + FormatFigure(selectivity));
    return pairs * selectivity;
  }

  JoinType type_;
  const JoinCondition& condition_;
  const BySide<Relation>& inputs_;
  const ColumnTable& columns_;
  Reasoning& why_;
};

}  // namespace

void ApplyHiveFilter(const std::vector<Expr>& conjuncts, Relation& relation, ColumnTable& columns,
                     Reasoning& why) {
  const double selectivity = HiveSelectivity(relation, columns, why).OfAll(conjuncts);
  why.rule = "Hive: input rows x selectivity";
  why.Cite("selectivity " + FormatFigure(selectivity));
  relation.rows *= selectivity;
  for (const Expr& conjunct : conjuncts) {
    for (const ColumnId id : ColumnsOf(conjunct)) {
      const bool vacuous = IsNotNullTest(conjunct) && columns[id].null_share == 0;
      if (relation.chain && !vacuous) relation.chain->filtered.push_back(id);
      if (conjunct.op != ExprOp::kOr && RejectsNull(conjunct, id)) columns[id].RuleOutNull();
    }
  }
}

double ApplyHiveJoin(const BoundPlan& join, const JoinCondition& condition,
                     const BySide<Relation>& inputs, ColumnTable& columns, Reasoning& why) {
  const double rows = HiveJoin(join.join_type, condition, inputs, columns, why).Rows();
  for (const Relation& input : inputs) {
    for (const ColumnId id : input.columns) {
      if (auto& counts = columns[id].distinct) {
        counts->domain = counts->present = DistinctAfterJoin(counts->domain, rows);
      }
    }
  }
  return rows;
}

double ApplyHiveGrouping(const std::vector<ColumnId>& groups, const Relation& input,
                         ColumnTable& columns, Reasoning& why) {
  why.rule = "Hive: the distinct count of the grouping columns";
  std::map<std::optional<ColumnId>, double> by_scan;
  double distinct = 1;
  for (const ColumnId id : groups) {
    const ColumnEstimate& column = columns[id];
    if (!column.distinct) {
      why.Guess(fmt::format("no distinct count for {}; assumed a tenth of the input", column.name));
      return input.rows / 10;
    }
    why.Cite(column.Summary());
    const auto scan = column.origin ? std::optional(column.origin->scan) : std::nullopt;
    const double rows = input.chain     ? input.chain->scan_rows
                        : column.origin ? column.origin->rows
                                        : input.rows;
    double& product = by_scan.try_emplace(scan, 1).first->second;
    product = std::min(product * column.distinct->base, rows);
    distinct = std::max(distinct, product);
  }
  return input.chain ? distinct : DistinctAfterJoin(distinct, input.rows);
}

}  // namespace statstore::estimator
