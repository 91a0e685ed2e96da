// Arranges the equalities between filtered tables as a tree of join variables.
#pragma once

#include <cstdint>
#include <vector>

#include "estimator/model/synopsis/filtered_table.h"

namespace statstore::estimator {

inline constexpr size_t kMostJoinedTables = 24;

// A condition that is not part of the tree, with its selectivity by plain statistics.
struct Residual {
  Expr condition;
  double prior = 1;
};

// Two indexed columns that have the same cells.
using ColumnEquality = std::pair<ColumnId, ColumnId>;

struct JoinTree {
  struct Member {
    size_t table;
    const KeyIndex* key;
  };
  // The keys of its members, two or more, are equal.
  using Variable = std::vector<Member>;

  // Takes the equalities with the most distinct keys that form no cycle among the tables `within`.
  // The tables must outlive the tree.
  JoinTree(const std::vector<FilteredTable::Ptr>& tables,
           const std::vector<ColumnEquality>& equalities, TableSet within);

  // Those of `within` that can be reached from `table` without going through `barred`.
  TableSet Reach(size_t table, TableSet within, const Variable* barred = nullptr) const;

  std::vector<const FilteredTable*> tables;
  std::vector<Variable> variables;
  // The equalities that the variables do not imply.
  std::vector<Residual> left_over;
};

}  // namespace statstore::estimator
