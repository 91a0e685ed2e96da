// What an engine is sure to agree with: keys, upper bounds and exact answers. Nothing here depends
// on a model.
//
// Uses: estimator/relation.
