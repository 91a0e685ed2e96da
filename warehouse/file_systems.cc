#include "warehouse/file_systems.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/filesystem/localfs.h>
#include <arrow/util/uri.h>

#include "common/error.h"

namespace statstore {
namespace {

constexpr size_t kMaxOpenFileSystems = 256;

}  // namespace

FileSystems::~FileSystems() {
  roots_.clear();
  arrow::fs::EnsureFinalized();
}

FileSystems::Path FileSystems::OpenRoot(const Location& location) const {
  if (location.is_local()) return {std::make_shared<arrow::fs::LocalFileSystem>(), ""};
  // Arrow reads options, such as another endpoint, from a URI's query.
  if (location.authority().find_first_of("?#") != std::string::npos) {
    throw Error(ErrorCode::kUnavailable, "'{}' is not a host or bucket", location.authority());
  }
  std::string uri =
      fmt::format("{}://{}", location.is_s3() ? "s3" : location.scheme(), location.authority());
  if (location.is_s3() && !s3_endpoint_.empty()) {
    uri += "?endpoint_override=" + arrow::util::UriEscape(s3_endpoint_);
  }
  Path root;
  auto opened = arrow::fs::FileSystemFromUri(uri, &root.path);
  if (!opened.ok()) {
    throw Error(ErrorCode::kUnavailable, "cannot reach {}: {}", location.ToString(),
                opened.status().message());
  }
  root.file_system = *opened;
  if (root.path.ends_with('/')) root.path.pop_back();
  return root;
}

FileSystems::Path FileSystems::Resolve(const Location& location) {
  const std::string name = location.scheme() + "://" + location.authority();
  std::unique_lock lock(mutex_);
  auto root = roots_.find(name);
  if (root == roots_.end()) {
    lock.unlock();  // Opening may wait for the network.
    Path opened = OpenRoot(location);
    lock.lock();
    if (roots_.size() >= kMaxOpenFileSystems) roots_.clear();
    root = roots_.emplace(name, std::move(opened)).first;
  }
  const std::string path = root->second.path + location.path();
  return {root->second.file_system, path.empty() ? "/" : path};
}

}  // namespace statstore
