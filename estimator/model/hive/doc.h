// The model that counts rows as Hive's optimizer does.
//
// Uses: estimator/model.
