#pragma once

#include <vector>

#include "estimator/discovery/parent_key.h"

namespace statstore::estimator {

// The foreign keys of `child`. A column, or a group of them, gets only its best parent.
std::vector<Discovery::ForeignKey> SearchReferences(const AnalyzedTable& child,
                                                    const std::vector<ParentKey>& parents);

}  // namespace statstore::estimator
