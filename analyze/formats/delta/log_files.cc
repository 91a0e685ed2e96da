#include "analyze/formats/delta/log_files.h"

#include <re2/re2.h>

#include "stats/partition_name.h"
#include "stats/table_formats.h"

namespace statstore::analyze {

LogFiles::LogFiles(const MetadataStore& store, const Location& root)
    : store_(store), log_(root.Child(kDeltaLog)) {
  static const RE2 kCommit(R"((\d{20})\.json)");
  static const RE2 kWhole(
      R"((\d{20})\.checkpoint(?:\.parquet|\.[0-9a-fA-F-]{36}\.(?:json|parquet)))");
  static const RE2 kPart(R"((\d{20})\.checkpoint\.(\d{10})\.(\d{10})\.parquet)");
  // By version and number of parts.
  std::map<std::pair<int64_t, int64_t>, std::vector<DataFile>> in_parts;
  for (DataFile& file : WhileReading(log_.ToString(), [&] { return store.List(log_); })) {
    int64_t version = 0;
    int64_t part = 0;
    int64_t parts = 0;
    if (RE2::FullMatch(file.name, kCommit, &version)) {
      commits_[version] = std::move(file);
    } else if (file.size > 0 && RE2::FullMatch(file.name, kWhole, &version)) {
      checkpoints_[version] = {std::move(file)};
    } else if (RE2::FullMatch(file.name, kPart, &version, &part, &parts) && file.size > 0 &&
               part >= 1 && part <= parts) {
      in_parts[{version, parts}].push_back(std::move(file));
    }
  }
  for (auto& [key, files] : in_parts) {
    if (std::ssize(files) == key.second) checkpoints_.try_emplace(key.first, std::move(files));
  }
  if (!commits_.empty()) newest_ = commits_.rbegin()->first;
  if (!checkpoints_.empty()) newest_ = std::max(newest_, checkpoints_.rbegin()->first);
  if (newest_ < 0) throw Error(ErrorCode::kNotFound, "{} has no Delta commit", log_.ToString());
}

const DataFile* LogFiles::Commit(int64_t version) const {
  const auto found = commits_.find(version);
  return found == commits_.end() ? nullptr : &found->second;
}

LogFiles::Replay LogFiles::Plan(int64_t version) const {
  Replay replay;
  for (; version >= 0 && !checkpoints_.contains(version); --version) {
    const DataFile* commit = Commit(version);
    if (commit == nullptr) {
      throw Error(ErrorCode::kInvalidInput,
                  "{} lacks the Delta commit {}, and has no checkpoint after it", log_.ToString(),
                  version);
    }
    replay.commits.push_back(*commit);
  }
  if (version >= 0) replay.checkpoint = checkpoints_.at(version);
  std::ranges::reverse(replay.commits);
  return replay;
}

void LogFiles::Read(const DataFile& file, Wanted wanted, const VisitAction& visit) const {
  ReadActions(store_, log_.Entry(file.name), file.size, wanted, visit);
}

void LogFiles::ReadSidecar(const Json& sidecar, Wanted wanted, const VisitAction& visit) const {
  const std::string path = ResolveDeltaPath(log_.Child("_sidecars"), sidecar["path"].Text());
  ReadActions(store_, Location::Parse(path), std::nullopt, wanted, visit);
}

std::string ResolveDeltaPath(const Location& base, std::string_view path) {
  const size_t slash = path.find('/');
  const bool is_absolute =
      slash == 0 || (slash != std::string_view::npos && path[slash - 1] == ':');
  // A path without a scheme is in the table's own store.
  const std::string start = !is_absolute ? base.ToString() + '/'
                            : path.starts_with('/') && !base.is_local()
                                ? fmt::format("{}://{}", base.scheme(), base.authority())
                                : "";
  return start + UnescapePathName(path);
}

}  // namespace statstore::analyze
