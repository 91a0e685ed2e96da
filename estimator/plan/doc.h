// Syntax tree to plan: parsing, binding names, pushing filters down, and pruning partitions.
//
// Uses: estimator/expr, estimator/sql.
