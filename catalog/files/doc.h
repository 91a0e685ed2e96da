// What the catalog does to directories: it locks them, guards them, moves them and deletes them.
// Start at file_changes.h.
//
// Uses: catalog/core.
