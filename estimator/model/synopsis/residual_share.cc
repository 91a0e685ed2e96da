#include "estimator/model/synopsis/residual_share.h"

#include <map>

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/joined_rows.h"
#include "estimator/model/synopsis/shrink.h"

namespace statstore::estimator {
namespace {

// Each is tried on the combinations that passed those before it.
double ShareOfAll(Folder& folder, const JoinBlock& block, TableSet tables, TableSet read,
                  const std::vector<const Residual*>& conditions) {
  JoinedRows filtered(folder, folder.Start(block, tables), read, kMostCombinations);
  std::optional<JoinedRows> unfiltered;
  double share = 1;
  for (size_t i = 0; i < conditions.size(); ++i) {
    const auto outcome = filtered.Keep(conditions[i]->condition);
    if (outcome && filtered.is_complete()) {
      share *= outcome->tried > 0 ? outcome->passed / outcome->tried : 0;
      continue;
    }
    if (outcome && outcome->passed < kEnoughPasses && !unfiltered) {
      JoinBlock wider = block;
      for (auto& table : wider.tables) table = std::make_shared<FilteredTable>(table->Unfiltered());
      unfiltered.emplace(folder, folder.Start(wider, tables), read, kMostCombinations);
      for (size_t earlier = 0; earlier < i; ++earlier)
        unfiltered->Keep(conditions[earlier]->condition);
    }
    double rate = conditions[i]->prior;
    for (const auto& trial :
         {unfiltered ? unfiltered->Keep(conditions[i]->condition) : std::nullopt, outcome}) {
      if (trial) rate = Shrink(trial->passed, trial->tried, rate, kResidualPriorStrength);
    }
    share *= rate;
  }
  return share;
}

}  // namespace

double ResidualShare(Folder& folder, const JoinBlock& block, TableSet tables,
                     KeyJoiner::Shares* known) {
  std::map<TableSet, std::vector<const Residual*>> by_tables;
  for (const Residual& residual : block.residuals) {
    const TableSet read = block.OwnersOf(ColumnsOf(residual.condition)).value();
    if ((read & ~tables) == 0) by_tables[read].push_back(&residual);
  }
  double share = 1;
  for (const auto& [read, conditions] : by_tables) {
    std::vector<ColumnId> columns;
    for (const Residual* residual : conditions)
      std::ranges::copy(ColumnsOf(residual->condition), std::back_inserter(columns));
    std::optional<double> unshared;
    std::optional<double>& own = known != nullptr ? (*known)[columns] : unshared;
    if (!own) own = ShareOfAll(folder, block, tables, read, conditions);
    share *= *own;
  }
  return share;
}

JoinBlock BlockOf(const JoinTree& tree, std::vector<FilteredTable::Ptr> tables) {
  JoinBlock block{.tables = std::move(tables), .residuals = tree.left_over};
  for (const JoinTree::Variable& variable : tree.variables) {
    const auto column = [&](const JoinTree::Member& member, size_t i) {
      return tree.tables[member.table]->first_column + member.key->positions()[i];
    };
    for (const JoinTree::Member& member : std::span(variable).subspan(1)) {
      for (size_t i = 0; i < member.key->positions().size(); ++i) {
        if (block.equalities.size() == kMostBlockConditions) return block;
        block.equalities.emplace_back(column(variable[0], i), column(member, i));
      }
    }
  }
  return block;
}

double ResidualShare(const JoinTree& tree, const std::vector<Residual>& residuals,
                     TableSet tables) {
  std::vector<FilteredTable::Ptr> copies;
  ColumnId end = 0;
  for (const FilteredTable* table : tree.tables) {
    copies.push_back(std::make_shared<FilteredTable>(*table));
    end = std::max(end, table->first_column + table->schema->columns.size());
  }
  JoinBlock block = BlockOf(tree, std::move(copies));
  block.residuals.insert(block.residuals.end(), residuals.begin(), residuals.end());
  const ColumnTable columns(end);
  Folder folder(columns);
  return ResidualShare(folder, block, tables);
}

TableSet TablesRead(const JoinTree& tree, const Expr& condition) {
  TableSet read = 0;
  for (const ColumnId id : ColumnsOf(condition)) {
    for (size_t table = 0; table < tree.tables.size(); ++table) {
      if (tree.tables[table]->Has(id)) read |= TableSet{1} << table;
    }
  }
  return read;
}

}  // namespace statstore::estimator
