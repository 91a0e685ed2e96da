// Reads one file of Parquet, ORC, Avro, text, CSV or JSON into batches of values, as an engine
// would. Start at reader.h.
//
// Uses: stats.
