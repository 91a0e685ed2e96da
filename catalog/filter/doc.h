// Partition filters, as text and as Hive's Kryo images, the sort keys that they are matched by, and
// users' patterns. No I/O.
//
// Uses: stats, storage/key_range.h.
