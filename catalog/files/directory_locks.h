// A directory is locked with all that lies under it: exclusively itself, and shared on each
// ancestor. So two holders exclude each other just if one's directory is or holds the other's.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "storage/advisory_locks.h"
#include "warehouse/location.h"

namespace statstore::catalog {

// Each directory's key, and its key before links are followed.
std::set<std::string> KeysOf(const std::vector<Location>& directories);

// The keys of the directories above, from the top down. The first is empty, and stands for all file
// systems together.
std::vector<std::string> AncestorsOf(const std::string& key);

// PostgreSQL's table of locks is small and shared by all.
inline constexpr size_t kMostDirectoryLocks = 256;

// The locks that cover `keys`, in the order in which everybody takes them. If there would be too
// many, ancestors are locked in place of their children.
std::vector<storage::NamedLock> PlanDirectoryLocks(const std::set<std::string>& keys);

}  // namespace statstore::catalog
