// Statistics as values: cells, sketches and synopses, how they merge, how Hive and Spark spell
// them, and partitions' names. No I/O.
//
// Uses: common.
