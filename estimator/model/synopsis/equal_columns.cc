#include "estimator/model/synopsis/equal_columns.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace statstore::estimator {

std::vector<size_t> Members(TableSet set) {
  std::vector<size_t> tables;
  tables.reserve(std::popcount(set));
  for (; set != 0; set &= set - 1) tables.push_back(std::countr_zero(set));
  return tables;
}

EqualColumns::EqualColumns(const JoinBlock& block, const std::vector<ColumnEquality>& equalities,
                           TableSet within)
    : classes_(block.tables.size()) {
  for (const auto& [a, b] : equalities) {
    const BySide<size_t> owners = {block.OwnerOf(a), block.OwnerOf(b)};
    if (!Holds(within, owners[0]) || !Holds(within, owners[1])) continue;
    const Classes fresh = Classes{1} << equalities_.size();
    equalities_.emplace_back(a, b);
    for (const Member added : {Member{owners[0], a, fresh}, Member{owners[1], b, fresh}}) {
      const auto known = std::ranges::find(members_, added.column, &Member::column);
      const Classes merged = known == members_.end() ? 0 : known->its_class;
      if (merged == 0) members_.push_back(added);
      for (Member& member : members_) {
        if (member.its_class == merged) member.its_class = fresh;
      }
    }
  }
  std::ranges::stable_sort(members_, {}, &Member::its_class);
  for (const Member& member : members_) {
    if ((classes_[member.table] & member.its_class) != 0) repeating_ |= TableSet{1} << member.table;
    classes_[member.table] |= member.its_class;
  }
}

EqualColumns::Classes EqualColumns::Shared(size_t table, TableSet others) const {
  Classes theirs = 0;
  for (others &= ~(TableSet{1} << table); others != 0; others &= others - 1) {
    theirs |= classes_[std::countr_zero(others)];
  }
  return classes_[table] & theirs;
}

std::vector<ColumnId> EqualColumns::Columns(size_t table, Classes classes) const {
  std::vector<ColumnId> columns;
  for (const Member& member : members_) {
    if (member.table != table || (member.its_class & classes) == 0) continue;
    columns.push_back(member.column);
    classes &= ~member.its_class;
  }
  return columns;
}

std::optional<BySide<const KeyIndex*>> EqualColumns::Keys(
    const std::vector<FilteredTable::Ptr>& tables, BySide<size_t> pair) const {
  const Classes shared = Of(pair[0]) & Of(pair[1]);
  BySide<std::vector<ColumnId>> ids = {Columns(pair[0], shared), Columns(pair[1], shared)};
  if (ids[0].size() > 1) {
    // The larger table decides the order: as it has counted the group, or else as it has the
    // columns.
    const size_t larger =
        tables[pair[0]]->synopsis().rows < tables[pair[1]]->synopsis().rows ? 1 : 0;
    const FilteredTable& table = *tables[pair[larger]];
    std::vector<ColumnId> order = ids[larger];
    std::ranges::sort(order);
    for (const KeyIndex* key : table.CountedKeys(order)) {
      if (key->positions().size() < order.size()) continue;
      std::ranges::transform(key->positions(), order.begin(),
                             [&](size_t position) { return table.first_column + position; });
    }
    std::vector<ColumnId> theirs(order.size());
    std::ranges::transform(order, theirs.begin(), [&](ColumnId id) {
      return ids[1 - larger][std::ranges::find(ids[larger], id) - ids[larger].begin()];
    });
    ids[larger] = std::move(order);
    ids[1 - larger] = std::move(theirs);
  }
  const BySide<const KeyIndex*> keys = {tables[pair[0]]->Key(ids[0]), tables[pair[1]]->Key(ids[1])};
  return keys[0] != nullptr && keys[1] != nullptr ? std::optional(keys) : std::nullopt;
}

}  // namespace statstore::estimator
