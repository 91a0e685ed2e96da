// Row counts and unique keys of a query, from statistics alone. No I/O. estimator.cc walks a plan,
// and the folders below are its steps.
//
// Uses: estimator/advice, estimator/discovery, estimator/model/hive, estimator/model/synopsis.
