// A join's condition, sorted by the sides that each conjunct reads.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "estimator/relation/relation.h"

namespace statstore::estimator {

// Indexes a pair of anything by the side of a join.
inline constexpr size_t kLeftSide = 0;
inline constexpr size_t kRightSide = 1;
template <typename T>
using BySide = std::array<T, 2>;

struct JoinEquality {
  const Expr* conjunct = nullptr;
  BySide<const Expr*> operands{};
  // Whether it is `column = column`, so that a key on one side allows one match at most.
  bool is_plain = false;
};

struct JoinCondition {
  // These point into the conjuncts that were sorted.
  std::vector<JoinEquality> equalities;
  BySide<std::vector<Expr>> one_sided;
  std::vector<Expr> others;

  // A plain equality that the earlier ones and the inputs imply is left out.
  static JoinCondition Sort(const std::vector<Expr>& conjuncts, const Relation& left,
                            const ColumnTable& columns);

  // One side's columns in the plain equalities.
  std::vector<ColumnId> PlainColumns(size_t side) const;
};

// A declared foreign key all of whose column pairs are among a join's equalities.
struct ForeignKeyMatch {
  const TableSchema::ForeignKey* declared = nullptr;
  size_t parent_side = kRightSide;
  // Indexes into the equalities.
  std::vector<size_t> equalities;
};

std::optional<ForeignKeyMatch> MatchForeignKey(const JoinCondition& condition,
                                               const ColumnTable& columns);

}  // namespace statstore::estimator
