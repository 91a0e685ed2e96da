// The model that counts rows from synopses. Start at synopsis_model.h; constants.h has its numbers.
// A filter gives a FilteredTable. In a join, Folder first takes in the tables that are kept whole.
// The rest are arranged in a JoinTree, their keys are lined up in an Alignment, and KeyJoiner sums
// each table's KeyRates over the keys. Groups and conditions between tables are tried on
// JoinedRows.
//
// Uses: estimator/model/plain.
