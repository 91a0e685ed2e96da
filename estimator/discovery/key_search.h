#pragma once

#include <vector>

#include "estimator/discovery/analyzed_table.h"

namespace statstore::estimator {

// Adds the table's minimal keys of up to three columns to `found`, with the candidates that a scan
// must decide. Returns the keys, in the same order.
std::vector<Positions> SearchKeys(const AnalyzedTable& table, const CheckedKeys& checked,
                                  Discovery& found);

}  // namespace statstore::estimator
