// How unique keys travel through operators.
#pragma once

#include <vector>

#include "estimator/plan/bound_plan.h"
#include "estimator/relation/relation.h"

namespace statstore::estimator {

// Spells the keys in representatives, orders them from the shortest and strongest, and drops
// those that another implies.
void NormalizeKeys(std::vector<Key>& keys, const ColumnTable& columns);

// The first key all of whose columns are among, or equal to, `within`. Null when there is none.
const Key* FindKeyWithin(const std::vector<Key>& keys, const std::vector<ColumnId>& within,
                         const ColumnTable& columns);

// The columns that `conjuncts` fix to one value each.
std::vector<ColumnId> FixedColumns(const std::vector<Expr>& conjuncts, const ColumnTable& columns);

// Records the `fixed` columns, and takes them out of the keys that have other columns too.
void ShortenKeys(Relation& relation, const std::vector<ColumnId>& fixed,
                 const ColumnTable& columns);

// The keys of a join of `rows` rows. `left_on` and `right_on` are the columns that it equates.
std::vector<Key> JoinKeys(JoinType type, const Relation& left, const std::vector<ColumnId>& left_on,
                          const Relation& right, const std::vector<ColumnId>& right_on, double rows,
                          const ColumnTable& columns);

// The keys that `outputs` keep whole, under those names.
std::vector<UniqueKey> OutputKeys(const std::vector<Key>& keys,
                                  const std::vector<OutputColumn>& outputs,
                                  const ColumnTable& columns);

}  // namespace statstore::estimator
