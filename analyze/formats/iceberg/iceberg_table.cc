#include "analyze/formats/iceberg/iceberg_table.h"

#include <re2/re2.h>

#include <future>
#include <set>
#include <thread>

#include "analyze/formats/iceberg/delete_index.h"
#include "stats/table_formats.h"

namespace statstore::analyze {
namespace {

// Reading from a store is mostly waiting.
constexpr size_t kRemoteManifestReaders = 16;

class IcebergLog final : public SnapshotLog {
 public:
  IcebergLog(const MetadataStore& store, const Location& file)
      : store_(store), file_(file), table_(store, file) {
    const auto id = table_.current_snapshot();
    header_ = {id, "", table_.layout(), table_.properties()};
    if (!id) return;
    WhileReading(file.ToString(),
                 [&] { header_.identity = table_.Snapshot(*id)["manifest-list"].TextOr(""); });
  }

  const TableMetadata& table() const { return table_; }

  std::vector<DataFile> ReadFiles(int64_t snapshot, MetadataFigures* figures) const override {
    ManifestReader reader(store_, table_, figures);
    ManifestEntries all;
    for (ManifestEntries& entries :
         ReadAll(reader, ListManifests(store_, table_.Snapshot(snapshot)))) {
      std::ranges::move(std::exchange(entries.data, {}), std::back_inserter(all.data));
      std::ranges::move(entries.deletes, std::back_inserter(all.deletes));
    }
    WhileReading(file_.ToString(), [&] { AssignDeletes(table_, all, figures); });
    std::vector<DataFile> files;
    files.reserve(all.data.size());
    for (DataEntry& entry : all.data) files.push_back(std::move(entry.file));
    return files;
  }

  std::vector<Step> FindRewrites(int64_t since) const override {
    std::vector<Step> steps;
    std::set<int64_t> seen{since};
    for (int64_t id = header_.snapshot.value_or(since); seen.insert(id).second;) {
      const Json snapshot = table_.Snapshot(id);
      const int64_t parent = snapshot["parent-snapshot-id"].IntegerOr(id);
      if (parent == id || !table_.Snapshot(parent)) break;
      if (snapshot["summary"]["operation"].TextOr("") == "replace")
        steps.emplace(steps.begin(), parent, id);
      if (steps.size() > kMostRewrites) return {};
      id = parent;
    }
    return steps;
  }

 private:
  std::vector<ManifestEntries> ReadAll(ManifestReader& reader,
                                       const std::vector<Manifest>& manifests) const {
    std::vector<ManifestEntries> read(manifests.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t i = next++; i < manifests.size(); i = next++) read[i] = reader.Read(manifests[i]);
    };
    const size_t most =
        file_.is_local() ? std::thread::hardware_concurrency() : kRemoteManifestReaders;
    std::vector<std::future<void>> helpers;
    for (size_t i = 1; i < std::min(most, manifests.size()); ++i)
      helpers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& helper : helpers) helper.get();
    return read;
  }

  const MetadataStore store_;
  const Location file_;
  const TableMetadata table_;
};

bool IsMetadataName(std::string_view name) {
  return name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz");
}

// Only a catalog knows which commit won, so two files of one version are for the user to choose
// from.
std::optional<Location> NewestMetadata(const MetadataStore& store, const Location& directory) {
  static const RE2 kNumbered(R"(v?(\d{1,18})[-.].*)");
  std::map<int64_t, std::vector<std::string>> by_version;
  for (const DataFile& file : store.List(directory)) {
    int64_t version = 0;
    if (IsMetadataName(file.name) && RE2::FullMatch(file.name, kNumbered, &version))
      by_version[version].push_back(file.name);
  }
  if (by_version.empty()) return std::nullopt;
  const std::vector<std::string>& newest = by_version.rbegin()->second;
  const bool has_two_starts =
      by_version.begin()->first == 0 && by_version.begin()->second.size() > 1;
  if (newest.size() == 1 && !has_two_starts) return directory.Child(newest[0]);
  throw Error(ErrorCode::kInvalidInput,
              "{} has several histories of an Iceberg table; register the metadata file that you "
              "mean, such as {}",
              directory.ToString(), newest[0]);
}

}  // namespace

Location MetadataFileOf(const wire::Table& table) {
  if (const auto file = FindParameter(table.parameters, kMetadataLocation))
    return Location::Parse(*file);
  throw Error(ErrorCode::kUnsupported,
              "{}.{} is an Iceberg table without a {}, which another catalog keeps", table.dbName,
              table.tableName, kMetadataLocation);
}

std::unique_ptr<SnapshotLog> OpenIcebergLog(const MetadataStore& store, const Location& metadata) {
  return std::make_unique<IcebergLog>(store, metadata);
}

bool DiscoverIceberg(const MetadataStore& store, const Location& location, DiscoveredTable& found) {
  const std::optional<Location> file = IsMetadataName(location.path())
                                           ? location
                                           : NewestMetadata(store, location.Child("metadata"));
  if (!file) return false;
  const IcebergLog log(store, *file);
  DescribeDiscovered(log, found);
  found.format = "Iceberg";
  wire::Table& table = found.table;
  table.sd.cols = found.columns;
  table.sd.location = WhileReading(file->ToString(), [&] {
                        return Location::Parse(log.table().json()["location"].Text());
                      }).ToString();
  SetClasses(table.sd, "mapred.FileInputFormat", "", kTextSerDe);
  table.sd.outputFormat = "org.apache.hadoop.mapred.FileOutputFormat";
  table.parameters["table_type"] = "ICEBERG";
  table.parameters[kMetadataLocation] = file->ToString();
  found.notes.push_back(
      fmt::format("The table is at {}. Commits through another catalog will not show here, so "
                  "write to it through one only.",
                  file->path().substr(file->path().rfind('/') + 1)));
  return true;
}

}  // namespace statstore::analyze
