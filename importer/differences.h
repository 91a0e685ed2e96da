// How statstore's copy of an object differs from the source's. Each function names the parts that
// do, and passes over what statstore spells differently or fills in.
#pragma once

#include <string>
#include <vector>

#include "objects_types.h"

namespace statstore::importer {

using Differences = std::vector<std::string>;

Differences Compare(const wire::Database& source, const wire::Database& copy);
Differences Compare(const wire::Table& source, const wire::Table& copy);
Differences Compare(const wire::Partition& source, const wire::Partition& copy);

}  // namespace statstore::importer
