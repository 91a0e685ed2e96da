// Text to syntax tree: Hive's and Spark's dialect, scripts, and the limits on a query.
//
// Uses: common.
