#include "catalog/files/directory_locks.h"

#include <algorithm>
#include <map>

namespace statstore::catalog {
namespace {

// Deeper directories are covered by their ancestor at this depth.
constexpr size_t kDeepestLock = 24;

// By key, whether the lock is exclusive. Stops early once there are too many.
std::map<std::string, bool> LocksDownTo(size_t depth, const std::set<std::string>& keys) {
  std::map<std::string, bool> locks;
  for (const std::string& key : keys) {
    std::vector<std::string> way = AncestorsOf(key);
    way.push_back(key);
    way.resize(std::min(way.size(), depth + 1));
    for (const std::string& step : way) locks.try_emplace(step, false);
    locks[way.back()] = true;
    if (locks.size() > kMostDirectoryLocks) break;
  }
  return locks;
}

}  // namespace

std::set<std::string> KeysOf(const std::vector<Location>& directories) {
  std::set<std::string> keys;
  for (const Location& directory : directories) {
    keys.insert({directory.Key(), directory.UnresolvedKey()});
  }
  return keys;
}

std::vector<std::string> AncestorsOf(const std::string& key) {
  std::vector<std::string> ancestors{""};
  for (size_t end = key.find('/', key.find("://") + 3); end < key.size() - 1;
       end = key.find('/', end + 1)) {
    ancestors.push_back(key.substr(0, end + 1));
  }
  return ancestors;
}

std::vector<storage::NamedLock> PlanDirectoryLocks(const std::set<std::string>& keys) {
  size_t depth = 0;
  for (const std::string& key : keys) depth = std::max<size_t>(depth, std::ranges::count(key, '/'));
  for (depth = std::min(depth, kDeepestLock);; --depth) {
    const std::map<std::string, bool> locks = LocksDownTo(depth, keys);
    if (locks.size() > kMostDirectoryLocks) continue;
    std::vector<storage::NamedLock> plan;
    plan.reserve(locks.size());
    for (const auto& [key, exclusive] : locks) plan.push_back({key, exclusive});
    return plan;
  }
}

}  // namespace statstore::catalog
