#pragma once

#include "analyze/readers/reader.h"

namespace statstore::analyze {

// A batch's position is its first row's number only in a split that starts the file.
SplitTotals ReadAvro(const SplitRead& read);

}  // namespace statstore::analyze
