#pragma once

#include <vector>

#include "estimator/model/synopsis/sampled_relation.h"

namespace statstore::estimator {

// The share of the rows of the join of `tables` that pass the block's residuals: conditions that
// close a cycle, compare by other means than equality, or span tables with OR. They are tried on
// combinations of kept rows that join.
// With `known`, the conditions on the same tables are tried only once, in the first join that has
// them.
double ResidualShare(Folder& folder, const JoinBlock& block, TableSet tables,
                     KeyJoiner::Shares* known = nullptr);
// The same for what the tree leaves out, and for `residuals`.
double ResidualShare(const JoinTree& tree, const std::vector<Residual>& residuals, TableSet tables);

// The join that the tree's variables make, with what they leave over as its residuals.
JoinBlock BlockOf(const JoinTree& tree, std::vector<FilteredTable::Ptr> tables);

// The tables whose columns the condition reads.
TableSet TablesRead(const JoinTree& tree, const Expr& condition);

}  // namespace statstore::estimator
