// What Iceberg and Delta have in common: a SnapshotLog names the live files, and SnapshotTable
// makes a TableFormat of that.
//
// Uses: analyze/formats.
