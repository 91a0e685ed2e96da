// Finds a database's unique keys and foreign keys in its synopses. Start at discovery.h.
//
// Uses: estimator/relation.
