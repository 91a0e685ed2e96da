#pragma once

#include <map>
#include <vector>

#include "analyze/formats/delta/actions.h"

namespace statstore::analyze {

// The commits and the complete checkpoints in a table's _delta_log.
class LogFiles {
 public:
  // Throws kNotFound if there are none.
  LogFiles(const MetadataStore& store, const Location& root);

  int64_t newest() const { return newest_; }
  // Null if it is gone.
  const DataFile* Commit(int64_t version) const;

  // The files whose actions give the table at a version.
  struct Replay {
    // One checkpoint's files, or none.
    std::vector<DataFile> checkpoint;
    std::vector<DataFile> commits;
  };
  // Throws kInvalidInput if a commit is missing.
  Replay Plan(int64_t version) const;

  void Read(const DataFile& file, Wanted wanted, const VisitAction& visit) const;
  void ReadSidecar(const Json& sidecar, Wanted wanted, const VisitAction& visit) const;

 private:
  const MetadataStore store_;
  const Location log_;
  std::map<int64_t, DataFile> commits_;
  std::map<int64_t, std::vector<DataFile>> checkpoints_;
  int64_t newest_ = -1;
};

// `path` is a URI, which may be relative to `base`.
std::string ResolveDeltaPath(const Location& base, std::string_view path);

}  // namespace statstore::analyze
