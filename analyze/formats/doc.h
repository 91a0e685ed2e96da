// TableFormat, which says which files make up a table. Each format has a folder below. LiveRows
// reads a file without its deleted rows.
//
// Uses: analyze/readers, warehouse.
