// How `statstore import` stores another metastore's objects as they are: with their creation times,
// sizes and accuracy flags, and without touching any file.

include "objects.thrift"

namespace cpp statstore.wire
namespace go statstore.importing
namespace java io.statstore.importing
namespace py statstore_thrift.importing

struct ImportDatabaseRequest {
  1: required objects.Database database
  // Other functions of the database are left.
  2: list<objects.Function> functions
  // Made if it is missing.
  3: optional objects.Catalog catalog
  // Replaces a database of another location and creation time. "default" needs none.
  4: bool force
}

// Column statistics travel in `colStats`, here and on partitions.
struct ImportTableRequest {
  1: required objects.Table table
  // Without it, an object that is as it was at the last import is not written again, and one
  // that no import made, or that is another source's, is not replaced.
  2: bool force
  // The source's id, or its address if it has none.
  3: string source
}

struct ImportPartitionsRequest {
  1: required string database
  2: required string table
  3: optional string catalog
  4: list<objects.Partition> partitions
  5: bool force
}

struct ImportResponse {
  1: i64 added
  2: i64 updated
  3: i64 unchanged
  // Column statistics that were left out, and why.
  4: list<string> notes
}

struct StoredObjectsRequest {
  1: required string database
  2: required string table
  3: optional string catalog
  // Unknown names are passed over.
  4: list<string> partition_names
}

// With their `colStats`, and nothing translated between engines.
struct StoredObjects {
  1: objects.Table table
  2: list<objects.Partition> partitions
  // Whether an import made the table.
  3: bool imported
  // The names of those partitions that an import made.
  4: list<string> imported_partitions
  // As in the table's ImportTableRequest.
  5: string source
}
