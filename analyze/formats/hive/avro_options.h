#pragma once

#include "analyze/readers/layout.h"
#include "common/text.h"

namespace statstore::analyze {

// For a layout that has its fields. Hive reads Avro by the schema that the options may hold. Throws
// kUnsupported if the catalog does not have the columns.
void SetAvroOptions(const Parameters& options, Layout& layout);

}  // namespace statstore::analyze
