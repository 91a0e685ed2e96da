// How Hive and Spark say that a table's files are to be read.
#pragma once

#include "analyze/readers/layout.h"

namespace statstore::analyze {

// Throws kUnsupported, naming the kind, for a table whose files do not tell its rows: a view, a
// Hudi or ACID table, or one of Iceberg or Delta that FormatOf does not know as such.
void CheckReadable(const wire::Table& table);

// `descriptor` is the table's or one of its partitions'. `fields` are the table's true data
// columns. Throws kUnsupported for a format or an option that cannot be read.
Layout LayoutOf(const wire::Table& table, const wire::StorageDescriptor& descriptor,
                const std::vector<wire::FieldSchema>& fields);

}  // namespace statstore::analyze
