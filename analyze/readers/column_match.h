#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyze/readers/reader.h"

namespace statstore::analyze {

// Each scan column's place among the top-level columns of a Parquet or ORC file, which have these
// names, or nothing if the file lacks it. Throws kInvalidInput if several have a column's name.
std::vector<std::optional<int>> MatchColumns(const SplitRead& read,
                                             const std::vector<std::string>& names);

}  // namespace statstore::analyze
