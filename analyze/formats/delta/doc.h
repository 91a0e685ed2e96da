// Delta tables: the log and its checkpoints, the schema, and the files that are live at a version.
//
// Uses: analyze/formats/snapshots.
