// A write only notes which partitions it changed, and readers merge those on top of the stored
// blocks. This stores the result, so that their work stays small.
#pragma once

#include "catalog/core/metastore.h"

namespace statstore::catalog {

// What to do about a table that another server is merging.
enum class IfTaken { kWait, kPassOver };

// A table that fails is logged, and is tried again the next time.
void MergeChangesIntoBlocks(Metastore& metastore, IfTaken if_taken);

}  // namespace statstore::catalog
