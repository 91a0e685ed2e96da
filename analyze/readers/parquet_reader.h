#pragma once

#include "analyze/readers/reader.h"

namespace statstore::analyze {

// Reads the row groups that start within the split. Dictionary-encoded columns stay so.
SplitTotals ReadParquet(const SplitRead& read);

}  // namespace statstore::analyze
