#pragma once

#include "analyze/readers/json.h"
#include "analyze/readers/layout.h"

namespace statstore::analyze {

// `mapping` is the table's name mapping, and may be absent. Throws kUnsupported for an unknown
// type.
Layout ReadIcebergSchema(const Json& schema, const Json& mapping);

}  // namespace statstore::analyze
