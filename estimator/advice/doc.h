// What a user can do better: the join order, warnings, and the column groups that a workload needs.
//
// Uses: estimator/guarantees.
