// Tables of a few rows, with synopses, so that each test's figures can be worked out by hand.
#pragma once

#include <gmock/gmock.h>

#include "estimator/model/synopsis/sampled_relation.h"
#include "estimator/test_source.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {

class TinyTables : public testing::Test, public TestSource {
 protected:
  using Numbers = std::vector<std::optional<int64_t>>;
  struct Kept {
    // The sample has the rows 0, `step`, 2 x `step` and so on.
    size_t step = 1;
    KeyLimits keys{100, 100};
  };

  void Make(const std::string& name, const std::vector<std::pair<std::string, Numbers>>& values) {
    Make(name, values, {});
  }
  void Make(const std::string& name, const std::vector<std::pair<std::string, Numbers>>& values,
            const Kept& kept) {
    const size_t rows = values[0].second.size();
    const auto merged = std::make_shared<MergedSynopsis>();
    merged->complete = true;
    merged->synopsis.rows = static_cast<int64_t>(rows);
    merged->synopsis.weights.assign(rows / kept.step, static_cast<float>(kept.step));
    std::vector<std::pair<std::string, ColumnStats>> plain;
    for (const auto& [column, numbers] : values) {
      const ColumnSynopsis& made =
          merged->synopsis.columns.emplace_back(Summarize(column, numbers, kept));
      plain.emplace_back(column,
                         Integers(std::get<int64_t>(*made.low), std::get<int64_t>(*made.high),
                                  std::ssize(made.counts->keys), made.nulls));
    }
    Table& table = Add(name, rows, plain);
    table.stats.exact = true;
    const size_t place = indexes_.size();
    indexes_[name] = {std::make_shared<SynopsisIndex>(merged, table.schema), place * kColumnsEach};
  }

  std::shared_ptr<const SynopsisIndex> ReadSynopsis(const TableSchema& table) override {
    const auto found = indexes_.find(table.name);
    return found == indexes_.end() ? nullptr : found->second.first;
  }

  const SynopsisIndex& Index(const std::string& table) const { return *indexes_.at(table).first; }

  // Binds SQL in which columns are spelled "table.column".
  Expr Sql(const std::string& sql) const { return Resolve(ParseSelectItem(sql).expr); }
  ColumnEquality Equal(const std::string& a, const std::string& b) const {
    return {Sql(a).column, Sql(b).column};
  }

  FilteredTable::Ptr Filtered(const std::string& name,
                              const std::vector<std::string>& conjuncts = {}) {
    FilteredTable table(Index(name), tables.at(name).schema, indexes_.at(name).second);
    std::vector<Expr> bound(conjuncts.size());
    std::ranges::transform(conjuncts, bound.begin(),
                           [&](const std::string& sql) { return Sql(sql); });
    table.Filter(bound, columns, why);
    return operators.joiner().Keep(std::move(table));
  }

  // On each table's first column.
  std::shared_ptr<const Alignment> Aligned(const std::string& a, const std::string& b,
                                           AlignmentCache* cache = nullptr) const {
    return Align({{&Index(a), &Index(a).keys()[0]}, {&Index(b), &Index(b).keys()[0]}}, cache);
  }

  // Puts figures that are listed by an alignment's keys under the keys' values.
  static std::map<int64_t, float> ByKey(const Alignment& alignment,
                                        const std::vector<float>& figures) {
    std::map<int64_t, float> by_key;
    const Alignment::KeyColumn& key = alignment.columns[0];
    for (size_t i = 0; i < alignment.size(); ++i)
      by_key[std::get<int64_t>(key.cells[key.codes[i]])] = figures[i];
    return by_key;
  }

  ColumnTable columns{8 * kColumnsEach};
  SampledOperators operators{columns, nullptr};
  Reasoning why;

 private:
  static constexpr size_t kColumnsEach = 4;

  static ColumnSynopsis Summarize(const std::string& name, const Numbers& numbers,
                                  const Kept& kept) {
    ColumnSynopsis column{.fields = {{name, std::string(KindName(ValueKind::kInteger))}},
                          .counts = KeyCounts()};
    std::vector<std::optional<Cell>> sampled;
    for (size_t row = 0; row < numbers.size(); ++row) {
      if (row % kept.step == 0) sampled.emplace_back(numbers[row]);
      column.nulls += numbers[row] ? 0 : 1;
      if (!numbers[row]) continue;
      const Cell cell = *numbers[row];
      column.low = std::min(column.low.value_or(cell), cell);
      column.high = std::max(column.high.value_or(cell), cell);
      column.counts->keys.push_back({cell, HashCell(cell), 1});
    }
    column.counts->Normalize();
    const bool is_unique = std::ssize(column.counts->keys) + column.nulls == std::ssize(numbers);
    column.uniqueness = is_unique ? Uniqueness::kProved : Uniqueness::kRepeats;
    column.counts->Trim(kept.keys);
    column.sample = SampleColumn::Of(std::move(sampled));
    return column;
  }

  Expr Resolve(Expr expr) const {
    for (Expr& arg : expr.args) arg = Resolve(std::move(arg));
    if (!expr.is_column()) return expr;
    const auto& declared = tables.at(expr.path.at(0)).schema.columns;
    const auto place =
        std::ranges::find(declared, expr.path.at(1), &TableSchema::Column::name) - declared.begin();
    return Expr::Bound(indexes_.at(expr.path[0]).second + place, expr.path[1]);
  }

  // With the id of each table's first column.
  std::map<std::string, std::pair<std::shared_ptr<const SynopsisIndex>, ColumnId>> indexes_;
};

}  // namespace statstore::estimator
