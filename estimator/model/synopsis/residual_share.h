#pragma once

#include <vector>

#include "estimator/model/synopsis/join_tree.h"

namespace statstore::estimator {

// The share of the tree's rows that pass conditions which it leaves out: those that close a cycle,
// compare by other means than equality, or span tables with OR. They are tried on combinations of
// sampled rows that join.
double ResidualShare(const JoinTree& tree, const std::vector<Residual>& residuals, TableSet tables);

// The tables whose columns the condition reads.
TableSet TablesRead(const JoinTree& tree, const Expr& condition);

}  // namespace statstore::estimator
