// Catalogs, databases, tables, partitions, constraints, functions and locks, and their import.
//
// Uses: catalog/statistics, catalog/files.
