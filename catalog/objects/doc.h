// Catalogs, databases, tables, partitions, constraints, functions and locks, their directories, and
// their import.
//
// Uses: catalog/statistics.
