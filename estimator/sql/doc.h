// Text to syntax tree: the engines' dialects, scripts, and the limits on a query.
//
// Uses: common.
