// Iceberg tables: their metadata and manifests, and the commit of distinct counts as a Puffin file.
//
// Uses: analyze/formats/snapshots, client.
