#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "warehouse/location.h"

namespace arrow::fs {
class FileSystem;
}

namespace statstore {

// Opens and keeps the Arrow file system for each scheme and authority. Thread-safe. At most one
// may exist in a process, as destroying it shuts Arrow's S3 support down for good. Make it before
// other threads run.
class FileSystems {
 public:
  struct Path {
    std::shared_ptr<arrow::fs::FileSystem> file_system;
    std::string path;
  };

  // `s3_endpoint` gives a URL such as http://localhost:9000, or empty for the AWS SDK's choice.
  // It is called, on any thread, when a bucket is first used.
  explicit FileSystems(std::function<std::string()> s3_endpoint);
  ~FileSystems();

  // Throws kUnavailable when Arrow cannot open the location's file system.
  Path Resolve(const Location& location);

 private:
  Path OpenRoot(const Location& location) const;

  const std::function<std::string()> s3_endpoint_;
  std::mutex mutex_;
  std::map<std::string, Path> roots_;  // Guarded by mutex_.
};

}  // namespace statstore
