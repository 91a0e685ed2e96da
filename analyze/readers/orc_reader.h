#pragma once

#include "analyze/readers/reader.h"

namespace statstore::analyze {

// Reads the stripes that start within the split. The first split reports the whole file's raw size.
SplitTotals ReadOrc(const SplitRead& read);

}  // namespace statstore::analyze
