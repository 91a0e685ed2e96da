#include "analyze/formats/delta/delta_table.h"

#include <ranges>
#include <unordered_map>

#include "analyze/formats/delta/file_actions.h"
#include "analyze/formats/delta/log_files.h"
#include "analyze/formats/snapshots/metadata_budget.h"
#include "stats/table_formats.h"

namespace statstore::analyze {
namespace {

// Compactions are looked for among so many commits.
constexpr int64_t kMostSearchedCommits = 1'000;

// The files that are live after the actions so far.
class LiveFiles {
 public:
  LiveFiles(const Location& root, const DeltaSchema& schema, MetadataFigures* totals)
      : root_(root), schema_(schema), totals_(totals) {}

  // An action has no effect on another of its own commit.
  void EndCommit() {
    for (auto& [key, file] : std::exchange(added_, {})) files_[key] = std::move(file);
  }

  void Apply(const Json& action) {
    if (const Json remove = action["remove"]) files_.erase(KeyOf(remove));
    if (const Json add = action["add"]) Add(add);
  }

  void Add(const Json& add) {
    Live& live = added_.emplace_back(KeyOf(add), Live()).second;
    live.file = {ResolveDeltaPath(root_, add["path"].Text()),
                 CheckedFileSize(add["size"].Integer())};
    live.details = std::make_shared<FileDetails>();
    live.details->origin = add["modificationTime"].IntegerOr(0);
    live.partition_values = add["partitionValues"] ? add["partitionValues"].Spelling() : "{}";
    std::string figures = DeltaFigures::TextOf(add);
    live.details->rows = figures_.Rows(figures);
    if (totals_ != nullptr) live.figures = std::move(figures);
    if (const Json vector = add["deletionVector"]) {
      live.details->deletes = {std::make_shared<DeleteFile>(ReadVectorAction(vector, root_))};
    }
    budget_.CountEntry(2 * added_.back().first.size() + live.partition_values.size() +
                       live.figures.size());
  }

  // Dead files may be of other partition columns, so the values are read only now.
  std::vector<DataFile> Finish() && {
    std::unordered_map<std::string, std::shared_ptr<const FilePartition>> partitions;
    JsonReader reader;
    std::vector<DataFile> files;
    files.reserve(files_.size());
    for (auto& [key, live] : files_) {
      auto& partition = partitions[live.partition_values];
      if (!partition) {
        partition = std::make_shared<FilePartition>(WhileReading(live.file.name, [&] {
          return ReadPartitionValues(reader.Parse(live.partition_values), schema_);
        }));
      }
      live.details->partition = partition;
      live.file.details = live.details;
      if (totals_ != nullptr) AddFigures(live);
      files.push_back(std::move(live.file));
    }
    return files;
  }

 private:
  struct Live {
    DataFile file;
    std::shared_ptr<FileDetails> details;
    // Both are JSON.
    std::string partition_values;
    std::string figures;
  };

  std::string KeyOf(const Json& action) const {
    return Location::Parse(ResolveDeltaPath(root_, action["path"].Text())).ToString() + '\0' +
           VectorId(action["deletionVector"]);
  }

  void AddFigures(const Live& live) {
    figures_.Load(live.figures);
    totals_->AddFile(*live.details,
                     [&](const ScanColumn& column) { return figures_.Of(column, schema_.layout); });
    for (const auto& vector : live.details->deletes) totals_->AddDeleted(vector->rows);
  }

  const Location& root_;
  const DeltaSchema& schema_;
  MetadataFigures* const totals_;
  DeltaFigures figures_;
  MetadataBudget budget_;
  std::unordered_map<std::string, Live> files_;
  std::vector<std::pair<std::string, Live>> added_;
};

class DeltaLog final : public SnapshotLog {
 public:
  DeltaLog(const MetadataStore& store, const Location& root, std::optional<int64_t> wanted)
      : root_(root),
        files_(store, root),
        version_(wanted.value_or(files_.newest())),
        schema_(ReadSchema()) {
    const DataFile* commit = files_.Commit(version_);
    header_ = {version_,
               fmt::format("{} {}", schema_.table_id, commit != nullptr ? commit->size : 0),
               schema_.layout, schema_.properties, /*commits_unseen=*/true};
    if (commit != nullptr) header_.stamp = StampOfCommit(commit->size, commit->modified_nanos);
  }

  std::vector<DataFile> ReadFiles(int64_t snapshot, MetadataFigures* figures) const override {
    const Wanted wanted = figures != nullptr ? Wanted::kFilesWithFigures : Wanted::kFiles;
    const LogFiles::Replay replay = files_.Plan(snapshot);
    LiveFiles live(root_, schema_, figures);
    const VisitAction add = [&](const Json& action) {
      if (const Json added = action["add"]) live.Add(added);
    };
    for (const DataFile& part : replay.checkpoint) {
      files_.Read(part, wanted, [&](const Json& action) {
        if (const Json sidecar = action["sidecar"]) files_.ReadSidecar(sidecar, wanted, add);
        add(action);
      });
    }
    live.EndCommit();
    for (const DataFile& commit : replay.commits) {
      files_.Read(commit, wanted, std::bind_front(&LiveFiles::Apply, &live));
      live.EndCommit();
    }
    return std::move(live).Finish();
  }

  std::vector<Step> FindRewrites(int64_t since) const override {
    std::vector<Step> steps;
    if (since < 0 || version_ - since > kMostSearchedCommits) return steps;
    for (int64_t before = since; before < version_; ++before) {
      const DataFile* commit = files_.Commit(before + 1);
      if (commit != nullptr && IsRewrite(*commit)) steps.emplace_back(before, before + 1);
    }
    return steps.size() <= kMostRewrites ? steps : std::vector<Step>();
  }

 private:
  DeltaSchema ReadSchema() const {
    const LogFiles::Replay replay = files_.Plan(version_);
    std::vector<DataFile> newest_first(replay.commits.rbegin(), replay.commits.rend());
    std::ranges::copy(replay.checkpoint, std::back_inserter(newest_first));
    std::string protocol;
    std::string metadata;
    for (const DataFile& file : newest_first) {
      files_.Read(file, Wanted::kHeader, [&](const Json& action) {
        if (protocol.empty() && action["protocol"]) protocol = action["protocol"].Spelling();
        if (metadata.empty() && action["metaData"]) metadata = action["metaData"].Spelling();
      });
      if (protocol.empty() || metadata.empty()) continue;
      return WhileReading(root_.ToString(), [&] { return DeltaSchema::Read(protocol, metadata); });
    }
    throw Error(ErrorCode::kInvalidInput, "the Delta log of {} has no {}", root_.ToString(),
                protocol.empty() ? "protocol" : "metadata");
  }

  bool IsRewrite(const DataFile& commit) const {
    bool removes = false;
    bool changes_rows = false;
    files_.Read(commit, Wanted::kFiles, [&](const Json& action) {
      removes |= static_cast<bool>(action["remove"]);
      for (const Json& file : {action["add"], action["remove"]}) {
        changes_rows |= file && (!file["dataChange"] || file["dataChange"].Boolean());
      }
    });
    return removes && !changes_rows;
  }

  const Location root_;
  const LogFiles files_;
  const int64_t version_;
  const DeltaSchema schema_;
};

}  // namespace

std::unique_ptr<SnapshotLog> OpenDeltaLog(const MetadataStore& store, const Location& root,
                                          std::optional<int64_t> version) {
  return std::make_unique<DeltaLog>(store, root, version);
}

// Spark and Trino take the columns from the log, and want a placeholder in the catalog.
bool DiscoverDelta(const MetadataStore& store, const Location& root, DiscoveredTable& found) {
  if (store.List(root.Child(kDeltaLog)).empty()) return false;
  DescribeDiscovered(DeltaLog(store, root, std::nullopt), found);
  found.format = "Delta";
  wire::Table& table = found.table;
  wire::FieldSchema& placeholder = table.sd.cols.emplace_back();
  placeholder.name = "col";
  placeholder.type = "array<string>";
  SetSparkOnly("delta", table);
  table.parameters["spark.sql.sources.schema"] = R"({"type":"struct","fields":[]})";
  table.parameters["spark.sql.partitionProvider"] = "catalog";
  std::vector<SparkField> columns;
  columns.reserve(found.columns.size());
  for (const wire::FieldSchema& column : found.columns) {
    columns.push_back({column.name, column.type});
  }
  table.parameters[kColumnsParameter] = SpellColumns(columns);
  return true;
}

}  // namespace statstore::analyze
