#include "estimator/model/synopsis/filtered_table.h"

#include <fmt/core.h>

#include <numeric>

#include "estimator/expr/formula.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/model/synopsis/certainty.h"
#include "estimator/model/synopsis/computing.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/derived_column.h"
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
  bool is_certain = true;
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
    const bool is_whole = table_.is_whole();
    std::ranges::stable_sort(tests_, {}, [&](const Test& test) {
      return std::pair(is_whole && !test.is_certain, test.rows);
    });
    for (const Test& test : tests_) {
      if (!test.is_certain) table_.KeepCeiling();
      Narrow(test, std::exchange(fresh, false));
    }
    if (!tests_.empty()) {
      why_.Cite(fmt::format(
          fmt::runtime(is_whole ? "{} of all {} rows pass" : "{} of {} sampled rows pass"),
          FormatFigure(static_cast<double>(table_.passing.size())),
          FormatFigure(static_cast<double>(synopsis_.weights.size()))));
    }
    if (others.empty()) return;
    table_.KeepCeiling();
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

  bool Read(const Expr& written) {
    const Expr conjunct = FoldConstants(written);
    const std::vector<ColumnId> ids = ColumnsOf(conjunct);
    const IndexedColumn* column = ids.size() == 1 ? table_.Column(ids[0]) : nullptr;
    // Only the kept rows have the rests of long texts.
    if (column != nullptr && column->has_abbreviations && NeedsWholeText(conjunct))
      column = nullptr;
    const auto find = [&](ColumnId id) {
      const IndexedColumn* found = table_.Column(id);
      return found != nullptr ? std::optional(found->Sample()) : std::nullopt;
    };
    auto truths = column != nullptr ? TruthByCode(conjunct, column->Sample())
                                    : TruthByRow(conjunct, find, synopsis_.weights.size());
    if (!truths) return false;
    const bool is_certain = IsCertain(written, table_);
    const auto earlier = std::ranges::find(tests_, column, &Test::column);
    if (column == nullptr || earlier == tests_.end()) {
      tests_.push_back({column, {conjunct}, std::move(*truths), 0, is_certain});
      return true;
    }
    earlier->is_certain &= is_certain;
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
    if (test.is_certain) {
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

  void KeepPassing(const Test& test) {
    uint32_t* const passing = table_.passing.data();
    const size_t count = table_.passing.size();
    float* const chances = table_.chances.empty() ? nullptr : table_.chances.data();
    const uint32_t* const codes = test.column != nullptr ? test.column->codes.data() : nullptr;
    const Truth* const truths = test.truths.data();
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint32_t row = passing[kept] = passing[i];
      if (chances != nullptr) chances[kept] = chances[i];
      kept += truths[codes != nullptr ? codes[row] : row] == Truth::kTrue ? 1 : 0;
    }
    table_.passing.resize(kept);
    if (chances != nullptr) table_.chances.resize(kept);
  }

  void NarrowWhole(const Test& test) {
    KeepPassing(test);
    const double rows = table_.chances.empty()
                            ? static_cast<double>(table_.passing.size())
                            : std::reduce(table_.chances.begin(), table_.chances.end(), 0.0);
    table_.rows = rows * table_.scale;
    if (!table_.ceiling) table_.most_rows = std::min(table_.most_rows, rows);
  }

  // The first test's rows are known better than the sample could tell. Each later one keeps the
  // share of the remaining sampled rows that pass it.
  void Narrow(const Test& test, bool first) {
    if (table_.is_whole()) return NarrowWhole(test);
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
    KeepPassing(test);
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

FilteredTable::FilteredTable(const FilteredTable& table, std::span<const uint32_t> passing,
                             std::span<const float> chances)
    : index(table.index),
      schema(table.schema),
      first_column(table.first_column),
      rows(table.rows),
      passing(passing.begin(), passing.end()),
      chances(chances.begin(), chances.end()),
      scale(table.scale),
      evaluated(table.evaluated),
      most_rows(table.most_rows),
      most_own_rows(table.most_own_rows),
      most_chance(table.most_chance),
      ceiling(table.ceiling),
      derived(table.derived) {}

const IndexedColumn* FilteredTable::Column(ColumnId id) const {
  if (IsStored(id)) return index->Column(id - first_column);
  const auto found = std::ranges::find(derived, id, &DerivedColumn::id);
  return found == derived.end() ? nullptr : (*found)->column.get();
}

const KeyIndex* FilteredTable::Key(const std::vector<ColumnId>& ids) const {
  if (std::ranges::any_of(ids, [&](ColumnId id) { return Column(id) == nullptr; })) return nullptr;
  std::vector<size_t> positions = ids;
  for (size_t& position : positions) position -= first_column;
  const auto own = std::ranges::find_first_of(derived, ids, {}, &DerivedColumn::id);
  if (own == derived.end()) return index->Key(positions);
  if (ids.size() == 1) return &(*own)->key;
  std::vector<const IndexedColumn*> members(ids.size());
  std::ranges::transform(ids, members.begin(), std::bind_front(&FilteredTable::Column, this));
  return (*own)->KeyWith(positions, members, synopsis());
}

std::vector<const KeyIndex*> FilteredTable::CountedKeys(const std::vector<ColumnId>& ids) const {
  const auto is_among = [&](size_t position) {
    return std::ranges::binary_search(ids, first_column + position);
  };
  std::vector<const KeyIndex*> keys;
  for (const SynopsisIndex::Facts& facts : index->facts()) {
    if (std::ranges::all_of(facts.positions, is_among) && index->IsKey(facts))
      keys.push_back(index->Key(facts.positions));
  }
  for (const auto& column : derived) {
    if (column->is_counted() && std::ranges::binary_search(ids, column->id))
      keys.push_back(&column->key);
  }
  return keys;
}

FilteredTable FilteredTable::Unfiltered() const {
  FilteredTable table(*index, *schema, first_column);
  table.derived = derived;
  return table;
}

void FilteredTable::KeepCeiling() {
  if (is_whole() && !ceiling) ceiling = std::make_shared<const FilteredTable>(*this);
}

void FilteredTable::Filter(const std::vector<Expr>& conjuncts, const ColumnTable& columns,
                           Reasoning& why) {
  TableFilter(*this, columns, why).Apply(conjuncts);
}

}  // namespace statstore::estimator
