#pragma once

#include <map>
#include <optional>
#include <vector>

#include "estimator/model/synopsis/folder.h"

namespace statstore::estimator {

// Rows of a join, as weighted combinations of one kept row from each of some tables.
class JoinedRows {
 public:
  // The combinations have the tables `wanted`, and number at most `most`.
  JoinedRows(Folder& folder, const FoldedJoin& start, TableSet wanted, size_t most);

  // How many rows of the join each stands for, but for a factor that is the same for all.
  const std::vector<double>& weights() const { return weights_; }
  // Whether they are all the join's rows.
  bool is_complete() const { return is_complete_; }
  // Valid while this lives. Nothing unless a wanted table has indexed the column.
  std::optional<CodedColumn> Column(ColumnId id);

  struct Trial {
    // Scaled to as many equal observations as they are worth.
    double passed = 0;
    double tried = 0;
  };
  // Gives those that fail the weight 0. Nothing if the condition cannot be evaluated.
  std::optional<Trial> Keep(const Expr& condition);

 private:
  // Gives each combination its partners in `table`, which are among `rows`. Without `keys`, all
  // are.
  void Extend(size_t table, size_t from, const std::optional<BySide<const KeyIndex*>>& keys,
              std::span<const uint32_t> rows, size_t most);
  void DropUnequal(const EqualColumns::Member& a, const EqualColumns::Member& b);

  std::vector<FilteredTable::Ptr> tables_;
  // By table.
  std::map<size_t, std::vector<uint32_t>> rows_;
  std::vector<double> weights_{1};
  bool is_complete_ = true;
  std::map<ColumnId, std::vector<uint32_t>> codes_;
};

}  // namespace statstore::estimator
