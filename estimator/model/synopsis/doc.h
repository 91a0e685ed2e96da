// The model that counts rows from synopses. Start at synopsis_model.h; constants.h has its numbers.
// A filter gives a FilteredTable. A join arranges those in a JoinTree, lines up their keys in an
// Alignment, and has KeyJoiner sum each table's KeyRates over the keys.
//
// Uses: estimator/model/plain.
