// Reading and writing engines' column statistics, and the totals that a table is served with.
//
// Uses: catalog/cache.
