// Table images: what a server remembers of a table's partitions, their merged statistics, and
// encoded replies. Reads go through them. Start at shared_images.h.
//
// Uses: catalog/blocks.
