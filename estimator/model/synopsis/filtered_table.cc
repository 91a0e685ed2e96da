#include "estimator/model/synopsis/filtered_table.h"

#include <fmt/core.h>

#include <numeric>

#include "estimator/expr/types.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/shrink.h"

namespace statstore::estimator {
namespace {

// The conjuncts on one column, or one conjunct on several.
struct Test {
  const IndexedColumn* column = nullptr;
  std::vector<Expr> conjuncts;
  // By code, or by sampled row if there is no column.
  Truths truths;
  // Of the whole table.
  double rows = 0;
};

IndexedColumn::Mass PassingMass(const Test& test) {
  IndexedColumn::Mass mass;
  const auto first = test.truths.begin();
  const auto last = test.truths.end() - 1;
  for (auto begin = std::find(first, last, Truth::kTrue); begin != last;) {
    const auto end = std::find_if(begin, last, [](Truth truth) { return truth != Truth::kTrue; });
    const IndexedColumn::Mass& from = test.column->before[begin - first];
    const IndexedColumn::Mass& to = test.column->before[end - first];
    mass = {mass.heavy + to.heavy - from.heavy, mass.evidence + to.evidence - from.evidence,
            mass.listed + to.listed - from.listed};
    begin = std::find(end, last, Truth::kTrue);
  }
  return mass;
}

// For `column = literal` and IN, on a column of which only some keys are counted.
std::optional<double> RowsOfListedValues(const Test& test, double sampled_share) {
  const Expr& list = test.conjuncts[0];
  if (test.conjuncts.size() > 1 || (list.op != ExprOp::kEqual && list.op != ExprOp::kIn) ||
      !list.args[0].is_column()) {
    return std::nullopt;
  }
  const IndexedColumn& column = *test.column;
  const ColumnSynopsis& stats = *column.stats;
  if (!stats.low || !stats.high) return std::nullopt;
  const std::array ends{&*stats.low, &*stats.high};
  double rows = 0;
  for (const Expr& item : std::span(list.args).subspan(1)) {
    const auto equal = item.is_literal() ? FindEqual(column.Sample(), item.value) : std::nullopt;
    const auto within = equal ? FindEqual({column.type, ends}, item.value) : std::nullopt;
    if (!equal || !within) return std::nullopt;
    if (within->second == 0 || within->first == ends.size()) continue;
    const IndexedColumn::Mass& from = column.before[equal->first];
    const IndexedColumn::Mass& to = column.before[equal->second];
    // People mostly ask for values that occur, and more often for frequent ones.
    const double unlisted =
        (to.evidence - from.evidence + 1) / (sampled_share + 1 / column.typical_light_count);
    rows +=
        to.listed > from.listed
            ? to.listed - from.listed
            : std::clamp(unlisted, 1.0,
                         std::max(1.0, static_cast<double>(stats.counts.value().MostUnlisted())));
  }
  return rows;
}

// Whether every engine would pass and fail the same values as the test does.
bool IsCertain(const Test& test) {
  const ColumnType& type = test.column->type;
  if (type.kind == ValueKind::kFloating || type.kind == ValueKind::kBinary || type.padded ||
      test.column->has_abbreviations) {
    return false;
  }
  const auto is_certain_value = [&](const Expr& part) {
    if (!part.is_literal()) return part.is_column();
    const Value& value = part.value;
    const auto as_date = type.kind == ValueKind::kDate ? Coerce(value, type.kind) : std::nullopt;
    const bool is_date_text =
        value.kind == ValueKind::kString && as_date && as_date->text == value.text;
    return (value.kind == type.kind || (value.exact && IsNumeric(type.kind)) || is_date_text) &&
           value.text.size() <= 50;
  };
  const auto is_uncertain = [&](const Expr& part) {
    if (part.op >= ExprOp::kAnd && part.op <= ExprOp::kNot) return false;
    if (part.args.empty()) return !is_certain_value(part);
    return part.op > ExprOp::kIsNull || part.op == ExprOp::kLike ||
           !std::ranges::all_of(part.args, is_certain_value);
  };
  return std::ranges::all_of(test.conjuncts, [&](const Expr& conjunct) {
    return !AnyPart(conjunct, is_uncertain) && DigitsFit(conjunct, [&](ColumnId) { return type; });
  });
}

class TableFilter {
 public:
  TableFilter(FilteredTable& table, const ColumnTable& columns, Reasoning& why)
      : table_(table),
        synopsis_(table.synopsis()),
        total_(static_cast<double>(synopsis_.rows)),
        columns_(columns),
        why_(why) {}

  void Apply(const std::vector<Expr>& conjuncts) {
    bool fresh = table_.evaluated.empty() && table_.chances.empty();
    std::vector<Expr> others;
    for (const Expr& conjunct : conjuncts) {
      (Read(conjunct) ? table_.evaluated : others).push_back(conjunct);
    }
    for (Test& test : tests_) Measure(test);
    std::ranges::stable_sort(tests_, {}, &Test::rows);
    for (const Test& test : tests_) Narrow(test, std::exchange(fresh, false));
    if (!tests_.empty()) {
      why_.Cite(fmt::format("{} of {} sampled rows pass",
                            FormatFigure(static_cast<double>(table_.passing.size())),
                            FormatFigure(static_cast<double>(synopsis_.weights.size()))));
    }
    if (others.empty()) return;
    const double share = Selectivity(others, columns_, why_);
    why_.Cite(fmt::format("by plain statistics, {} keeps {}", FormatExpressions(others, " AND "),
                          FormatFigure(share)));
    table_.scale *= share;
    table_.rows *= share;
  }

 private:
  // Of the sampled rows that pass so far.
  struct Tally {
    double seen = 0;
    double uniform = 0;
    double weight = 0;
  };

  bool Read(const Expr& conjunct) {
    const std::vector<ColumnId> ids = ColumnsOf(conjunct);
    const IndexedColumn* column = ids.size() == 1 ? table_.Column(ids[0]) : nullptr;
    const auto find = [&](ColumnId id) {
      const IndexedColumn* found = table_.Column(id);
      return found != nullptr ? std::optional(found->Sample()) : std::nullopt;
    };
    auto truths = column != nullptr ? TruthByCode(conjunct, column->Sample())
                                    : TruthByRow(conjunct, find, synopsis_.weights.size());
    if (!truths) return false;
    const auto earlier = std::ranges::find(tests_, column, &Test::column);
    if (column == nullptr || earlier == tests_.end()) {
      tests_.push_back({column, {conjunct}, std::move(*truths)});
      return true;
    }
    earlier->conjuncts.push_back(conjunct);
    std::ranges::transform(earlier->truths, *truths, earlier->truths.begin(),
                           [](Truth a, Truth b) { return std::min(a, b); });
    return true;
  }

  double PlainShare(const Test& test) const {
    Reasoning unused;
    return Selectivity(test.conjuncts, columns_, unused);
  }

  void Measure(Test& test) {
    const auto sampled = static_cast<double>(synopsis_.weights.size());
    if (test.column == nullptr) {
      double weight = 0;
      for (size_t row = 0; row < test.truths.size(); ++row) {
        weight += test.truths[row] == Truth::kTrue ? synopsis_.weights[row] : 0;
      }
      const double passed = weight / total_ * sampled;
      test.rows =
          passed >= kEnoughEvidence || sampled == total_
              ? weight
              : total_ * Shrink(passed, sampled, PlainShare(test), kFilterPriorStrength / 2);
      return;
    }
    const IndexedColumn& column = *test.column;
    const IndexedColumn::Mass mass = PassingMass(test);
    const IndexedColumn::Mass& all = column.before.back();
    const auto nulls = static_cast<double>(column.stats->nulls);
    const double passing_nulls = test.truths.back() == Truth::kTrue ? nulls : 0;
    if (IsCertain(test)) {
      table_.most_rows =
          std::min(table_.most_rows, total_ - (all.listed - mass.listed) - (nulls - passing_nulls));
    }
    test.rows = mass.heavy + passing_nulls;
    if (column.light_rows <= 0 || test.conjuncts[0].op == ExprOp::kIsNull) return;
    if (const auto listed = RowsOfListedValues(test, sampled / total_)) {
      test.rows = std::min(*listed, total_ - nulls);
    } else if (mass.evidence >= kEnoughEvidence) {
      test.rows += column.light_rows * mass.evidence / all.evidence;
    } else {
      const double prior =
          std::clamp((PlainShare(test) * total_ - test.rows) / column.light_rows, 0.0, 1.0);
      test.rows +=
          column.light_rows * Shrink(mass.evidence, all.evidence, prior, kFilterPriorStrength);
    }
  }

  // The first test's rows are known better than the sample could tell. Each later one keeps the
  // share of the remaining sampled rows that pass it.
  void Narrow(const Test& test, bool first) {
    const auto tally = [&] {
      const auto outliers =
          std::ranges::lower_bound(table_.passing, synopsis_.outliers) - table_.passing.begin();
      Tally sum;
      for (size_t i = 0; i < table_.passing.size(); ++i) {
        const double chance = table_.Chance(i);
        sum.seen += chance;
        if (std::cmp_less(i, outliers)) continue;
        sum.uniform += chance;
        sum.weight += chance * synopsis_.weights[table_.passing[i]];
      }
      return sum;
    };
    if (!first && !remaining_) remaining_ = tally();
    size_t kept = 0;
    const uint32_t* codes = test.column != nullptr ? test.column->codes.data() : nullptr;
    const bool has_chances = !table_.chances.empty();
    for (size_t i = 0; i < table_.passing.size(); ++i) {
      const uint32_t row = table_.passing[kept] = table_.passing[i];
      if (has_chances) table_.chances[kept] = table_.chances[i];
      kept += test.truths[codes != nullptr ? codes[row] : row] == Truth::kTrue ? 1 : 0;
    }
    table_.passing.resize(kept);
    if (has_chances) table_.chances.resize(kept);
    const Tally after = tally();
    const std::optional<Tally> before = std::exchange(remaining_, after);
    if (first || table_.scale <= 0) {
      table_.rows = test.rows * table_.scale;
      return;
    }
    const double had = table_.rows / table_.scale;
    const double share = test.rows / total_;
    const double passed = before->weight > 0 ? before->uniform * after.weight / before->weight : 0;
    const double rate =
        Shrink(passed, before->uniform, std::pow(share, kDependentExponent), kFilterPriorStrength);
    const double rows = after.seen + std::max(0.0, had - before->seen) * rate;
    // No more can fail than do in the whole table.
    table_.rows =
        table_.scale * std::min({std::max(rows, had - (total_ - test.rows)), had, test.rows});
  }

  FilteredTable& table_;
  const Synopsis& synopsis_;
  const double total_;
  const ColumnTable& columns_;
  Reasoning& why_;
  std::vector<Test> tests_;
  std::optional<Tally> remaining_;
};

}  // namespace

FilteredTable::FilteredTable(const SynopsisIndex& index, const TableSchema& schema,
                             ColumnId first_column)
    : index(&index),
      schema(&schema),
      first_column(first_column),
      rows(static_cast<double>(index.synopsis().rows)),
      passing(index.synopsis().weights.size()),
      most_rows(rows) {
  std::iota(passing.begin(), passing.end(), 0);
}

void FilteredTable::Filter(const std::vector<Expr>& conjuncts, const ColumnTable& columns,
                           Reasoning& why) {
  TableFilter(*this, columns, why).Apply(conjuncts);
}

}  // namespace statstore::estimator
