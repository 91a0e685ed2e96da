// TableFormat, which says which files make up a table. Each format has a folder below.
//
// Uses: analyze/readers, warehouse.
