// Copies another metastore, and compares the copy with it.
//
// Uses: client, stats, warehouse.
