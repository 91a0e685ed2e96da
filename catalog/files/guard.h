// The one check before a directory is moved, emptied or deleted.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "storage/location_rows.h"
#include "warehouse/location.h"

namespace statstore::catalog {

// Whether to look through local directories for symbolic links. That costs as much as listing them.
enum class Links { kLookFor, kIgnore };

// Those of `directories`, as text, that an object other than `own` needs: they hold its location or
// a link on the way to it, or they lie in the directory of an external table or partition.
std::set<std::string> FindDirectoriesInUse(storage::Connection& db,
                                           const std::vector<Location>& directories,
                                           const storage::OwnObjects& own, Links links);

}  // namespace statstore::catalog
