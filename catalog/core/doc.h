// What every call builds on: the Metastore, TableTransaction, names, schemas, and the choice of
// partitions.
//
// Uses: catalog/filter, catalog/state, storage, warehouse.
