// What is merged from all of a table's partitions, stored in a tree of blocks so that a change to
// one partition needs few to be merged again. Start at block_tree.h.
//
// Uses: catalog/core.
