#pragma once

#include <optional>

#include "estimator/model/synopsis/folder.h"

namespace statstore::estimator {

// No engine returns more rows for the join of the tables `within`, if their synopses describe all
// their present rows. Nothing if it is too large to tell.
std::optional<double> BoundOfJoin(Folder& folder, const JoinBlock& block, TableSet within);

}  // namespace statstore::estimator
