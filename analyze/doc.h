// Reads data files, collects statistics and publishes them, once or as a watcher, and judges their
// status. Start at analyzer.h. The server never uses this folder.
//
// Uses: analyze/collect, analyze/formats/delta, analyze/formats/hive, analyze/formats/iceberg.
