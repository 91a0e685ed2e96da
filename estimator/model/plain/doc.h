// The model that counts rows from any engine's statistics.
//
// Uses: estimator/model.
