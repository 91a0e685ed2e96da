// The steps of an analysis that a scheduler spreads over machines: split, collect and commit.
//
// Uses: analyze.
