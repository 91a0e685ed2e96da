#include "estimator/model/synopsis/group_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimator/model/synopsis/derived_column.h"
#include "estimator/model/synopsis/grouped_rows.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

constexpr double kMostCountedRows = 0x1p62;

void AddColumn(FilteredTable& table, ColumnId id, const std::vector<Datum>& values,
               std::optional<ColumnType> type = std::nullopt) {
  if (!type) type = TypeHolding(values);
  table.derived.push_back(
      std::make_shared<DerivedColumn>(id, table, *type, ToColumn(values, *type)));
}

bool CountsRows(const ComputedColumn& aggregate) {
  const Expr& call = aggregate.expr;
  return call.name == "count" && call.is_plain_aggregate &&
         (call.args.empty() || call.args[0].is_literal());
}

// For one column of one sampled table: its counted keys are a sample of the groups, and know their
// rows. The table's conditions are taken to keep each row with the same chance.
std::unique_ptr<GroupTable> FromCountedKeys(const JoinBlock& block, const BoundPlan& aggregate,
                                            double rows) {
  const Expr group = block.Resolve(Expr::Bound(aggregate.groups[0].id, ""));
  const IndexedColumn* column = group.is_column() ? block.Column(group.column) : nullptr;
  if (column == nullptr || block.tables.size() > 1) return nullptr;
  const KeyCounts& counts = column->stats->counts.value();
  const double share =
      std::min(1.0, block.tables[0]->rows / static_cast<double>(block.tables[0]->synopsis().rows));
  Synopsis synopsis;
  BySide<std::vector<Datum>> values;
  for (const KeyCount& key : counts.keys) {
    constexpr int64_t kMostDrawn = 64;
    auto kept = static_cast<double>(std::max<int64_t>(key.count - kMostDrawn, 0)) * share;
    for (int64_t row = 0; row < std::min(key.count, kMostDrawn); ++row) {
      kept += static_cast<double>(Scramble(key.hash + row)) * 0x1p-64 < share ? 1 : 0;
    }
    if (kept < 1) continue;
    synopsis.weights.push_back(key.count > counts.cutoff ? 1
                                                         : static_cast<float>(1 / counts.rate()));
    values[0].push_back(Datum::Of(key.value, column->type));
    values[1].push_back(Datum::Integer(std::round(kept)));
  }
  if (synopsis.weights.empty()) return nullptr;
  synopsis.rows = std::llround(std::reduce(synopsis.weights.begin(), synopsis.weights.end(), 0.0));
  auto result = std::make_unique<GroupTable>(std::move(synopsis));
  FilteredTable& table = result->table();
  AddColumn(table, aggregate.groups[0].id, values[0], column->type);
  for (const ComputedColumn& computed : aggregate.computed) {
    if (CountsRows(computed)) AddColumn(table, computed.id, values[1]);
  }
  table.scale = rows / std::exchange(table.rows, rows);
  return result;
}

}  // namespace

GroupTable::GroupTable(Synopsis synopsis)
    : index_(std::make_shared<MergedSynopsis>(std::move(synopsis), 0, true), schema_),
      table_(index_, schema_, 0) {}

std::unique_ptr<GroupTable> GroupTable::Of(SampledOperators& operators,
                                           const SampledRelation& input, const BoundPlan& aggregate,
                                           double rows) {
  std::vector<ColumnId> groups(aggregate.groups.size());
  std::ranges::transform(aggregate.groups, groups.begin(), &ComputedColumn::id);
  const auto grouped = GroupedRows::Of(operators, input, groups, aggregate.computed);
  if (!grouped || grouped->seen.empty()) return nullptr;
  if (!grouped->is_complete && groups.size() == 1 && input.blocks.size() == 1 &&
      (!grouped->TellsAggregates() || std::ranges::all_of(aggregate.computed, CountsRows))) {
    const bool has_count = std::ranges::any_of(aggregate.computed, CountsRows);
    if (auto counted = has_count ? FromCountedKeys(input.blocks[0], aggregate, rows) : nullptr)
      return counted;
  }

  const auto seen = static_cast<double>(grouped->seen.size());
  const double all =
      grouped->HasSeenAll() ? seen : std::clamp(std::round(rows), seen + 1, kMostCountedRows);
  auto result = std::make_unique<GroupTable>(Synopsis{
      std::llround(all), std::vector(grouped->seen.size(), static_cast<float>(all / seen))});
  FilteredTable& table = result->table();
  for (size_t i = 0; i < groups.size(); ++i) {
    // A stored column keeps its type, so that it still has the cells of those that it is joined to.
    const IndexedColumn* stored =
        input.blocks.size() == 1 ? input.blocks[0].Column(groups[i]) : nullptr;
    AddColumn(table, groups[i], grouped->keys[i],
              stored != nullptr ? std::optional(stored->type) : std::nullopt);
  }
  for (size_t i = 0; i < aggregate.computed.size() && grouped->TellsAggregates(); ++i) {
    if (!grouped->aggregates[i].empty())
      AddColumn(table, aggregate.computed[i].id, grouped->aggregates[i]);
  }
  if (!grouped->is_complete) table.scale = rows / std::exchange(table.rows, rows);
  return result;
}

}  // namespace statstore::estimator
