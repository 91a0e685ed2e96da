#pragma once

#include "analyze/readers/reader.h"

namespace statstore::analyze {

// Reads the lines of text, CSV or JSON that start within the split. The raw size is that of the
// rows' lines, without their ends.
SplitTotals ReadText(const SplitRead& read);

}  // namespace statstore::analyze
