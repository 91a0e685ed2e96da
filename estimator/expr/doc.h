// Values, expressions and their evaluation.
//
// Uses: stats.
