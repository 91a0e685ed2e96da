#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/file_descriptor.h"

namespace statstore::storage {

// A PostgreSQL that belongs to this process: created on first use, reachable only through a Unix
// socket in `directory`, restarted if it dies, and stopped when this object or the process ends.
// Construct it on a thread that lives as long as the object.
class PrivatePostgres {
 public:
  // Blocks until PostgreSQL accepts connections. An empty `programs` means: find the programs.
  PrivatePostgres(const std::filesystem::path& directory, const std::filesystem::path& programs,
                  size_t connections);
  ~PrivatePostgres();
  PrivatePostgres(const PrivatePostgres&) = delete;
  PrivatePostgres& operator=(const PrivatePostgres&) = delete;

  // Valid in this process only.
  std::string url() const;

 private:
  void ClaimDirectory();
  void CreateCluster();
  FileDescriptor AwaitEarlierProcesses() const;
  pid_t Spawn(std::vector<std::string> command) const;
  pid_t StartServer() const;
  void AwaitReady();
  void Supervise();
  [[noreturn]] void Fail(std::string_view what) const;

  const std::filesystem::path directory_;
  const size_t connections_;
  std::filesystem::path programs_;
  FileDescriptor directory_fd_;
  FileDescriptor owner_lock_;
  uid_t user_ = 0;
  gid_t group_ = 0;

  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;  // Guarded by mutex_.
  pid_t server_ = 0;       // Guarded by mutex_ once the supervisor runs.
  std::thread supervisor_;
};

}  // namespace statstore::storage
