// The list of what is understood in a table's directory. Anything else raises a doubt.
#pragma once

#include "analyze/formats/listing.h"
#include "analyze/readers/layout.h"

namespace statstore::analyze {

// Where a Spark streaming query that writes to a directory logs the files that it has committed.
inline constexpr const char* kSinkLog = "_spark_metadata";

// These remove the files that the table's own engine does not read, and say whether all engines
// read those that are left.

// By their names and places.
Doubt KeepReadFiles(const Layout& layout, Listing& listing);
// By the kSinkLog of the listed directory.
Doubt KeepLoggedFiles(FileSystems& file_systems, const Layout& layout, Listing& listing);

}  // namespace statstore::analyze
