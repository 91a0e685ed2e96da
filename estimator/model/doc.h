// RowModel, the interface of the three models below, and the parts of each operator that they
// share.
//
// Uses: estimator/guarantees.
