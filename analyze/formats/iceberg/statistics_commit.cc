#include "analyze/formats/iceberg/statistics_commit.h"

#include <boost/json.hpp>
#include <cmath>
#include <thread>

#include "StatStore.h"
#include "analyze/formats/iceberg/iceberg_table.h"
#include "analyze/formats/iceberg/next_metadata.h"
#include "analyze/formats/iceberg/puffin.h"
#include "stats/table_formats.h"
#include "stats/theta_sketch.h"

namespace statstore::analyze {
namespace {

constexpr const char* kThetaBlob = "apache-datasketches-theta-v1";
constexpr int64_t kMostPuffinBytes = 256 << 20;
constexpr std::chrono::seconds kCommitPatience{120};
constexpr std::chrono::milliseconds kCommitPause{20};

using Deadline = std::chrono::steady_clock::time_point;

void PauseUnlessLate(Deadline deadline, std::string_view cause) {
  if (std::chrono::steady_clock::now() > deadline) {
    throw Error(ErrorCode::kFailed, "{} for {} s", cause, kCommitPatience.count());
  }
  std::this_thread::sleep_for(kCommitPause);
}

// The lock that Iceberg's writers take by default.
class TableLock {
 public:
  TableLock(Client& client, const wire::Table& table) : client_(client) {
    wire::LockRequest request;
    wire::LockComponent& part = request.component.emplace_back();
    part.type = wire::LockType::EXCLUSIVE;
    part.level = wire::LockLevel::TABLE;
    part.dbname = table.dbName;
    part.__set_tablename(table.tableName);
    part.__set_catName(table.catName);
    request.user = "statstore";
    request.__set_agentInfo("statstore analyze --puffin");
    client.Call([&](wire::StatStoreClient& service) { service.lock(state_, request); });
  }
  TableLock(const TableLock&) = delete;
  ~TableLock() {
    try {
      client_.ReleaseLock(state_.lockid);
    } catch (const Error&) {
      return;  // It expires by itself.
    }
  }

  void Await(Deadline deadline) {
    wire::CheckLockRequest check;
    check.lockid = state_.lockid;
    while (state_.state != wire::LockState::ACQUIRED) {
      PauseUnlessLate(deadline, "the table has been locked");
      client_.Call([&](wire::StatStoreClient& service) { service.check_lock(state_, check); });
    }
  }

 private:
  Client& client_;
  wire::LockResponse state_;
};

// For the columns that all the pieces have sketched. `table` is the metadata that they were read
// by.
std::vector<PuffinBlob> ThetaBlobs(const TableMetadata& table, int64_t snapshot,
                                   const std::vector<wire::StoredPiece>& pieces) {
  std::vector<PuffinBlob> blobs;
  for (const ScanColumn& column : PrimitiveColumns(table.layout().fields, /*with_leaves=*/false)) {
    ThetaSketch merged;
    const bool all_have_it = std::ranges::all_of(pieces, [&](const wire::StoredPiece& piece) {
      const auto sketch =
          ThetaSketch::Parse(FindParameter(piece.theta_sketches, column.name).value_or(""));
      if (sketch) merged.Merge(*sketch);
      return sketch.has_value();
    });
    if (!all_have_it) continue;
    blobs.push_back(
        {{{"type", kThetaBlob},
          {"snapshot-id", snapshot},
          {"sequence-number", table.Snapshot(snapshot)["sequence-number"].IntegerOr(0)},
          {"fields", boost::json::array{table.layout().SourceOf(column).id}},
          {"properties",
           boost::json::object{{"ndv", std::to_string(std::llround(merged.Estimate()))}}}},
         merged.Serialize()});
  }
  return blobs;
}

class PuffinCommit {
 public:
  PuffinCommit(Client& client, const MetadataStore& store, const wire::Table& table,
               int64_t snapshot, std::vector<PuffinBlob> blobs)
      : client_(client),
        store_(store),
        database_(fmt::format("@{}#{}", table.catName, table.dbName)),
        table_(table),
        snapshot_(snapshot),
        blobs_(std::move(blobs)) {}

  std::optional<Location> Run() {
    const Deadline deadline = std::chrono::steady_clock::now() + kCommitPatience;
    // Writers wait for the lock, so the first try writes its files without it. Even later, a writer
    // that takes no lock can get there first.
    std::optional<TableLock> lock;
    for (;; PauseUnlessLate(deadline, "other commits have come first")) {
      const std::string previous = Reload();
      const TableMetadata metadata(store_, MetadataFileOf(table_));
      const auto blobs = metadata.Snapshot(snapshot_) ? WithOthers(metadata) : std::nullopt;
      if (!blobs) return std::nullopt;
      Location file = NewStatisticsFile(metadata, snapshot_);
      const Location next = NextMetadataFile(metadata, MetadataFileOf(table_));
      store_.Write(next, NextMetadata(metadata, previous, Write(file, *blobs)));
      if (!lock) lock.emplace(client_, table_).Await(deadline);
      if (Reload() == previous && Swap(next)) return file;
      store_.TryDelete(next);
      store_.TryDelete(file);
    }
  }

 private:
  // Returns the table's metadata file, as its parameter spells it.
  std::string Reload() {
    wire::Table now;
    client_.Call([&](wire::StatStoreClient& service) {
      service.get_table(now, database_, table_.tableName);
    });
    table_ = std::move(now);
    return std::string(FindParameter(table_.parameters, kMetadataLocation).value_or(""));
  }

  // With the snapshot's other blobs. Nothing if it has all of ours.
  std::optional<std::vector<PuffinBlob>> WithOthers(const TableMetadata& metadata) const {
    std::vector<PuffinBlob> all = blobs_;
    size_t present = 0;
    for (const Json& entry : metadata.json()["statistics"].Items()) {
      if (entry["snapshot-id"].Integer() != snapshot_) continue;
      const Location file = Location::Parse(entry["statistics-path"].Text());
      WhileReading(file.ToString(), [&] {
        for (PuffinBlob& old : ReadPuffin(store_.Read(file, kMostPuffinBytes))) {
          const auto own = std::ranges::find_if(blobs_, [&](const PuffinBlob& blob) {
            return old.description.at("type") == kThetaBlob &&
                   old.description.at("fields") == blob.description.at("fields");
          });
          present += own != blobs_.end() && own->bytes == old.bytes ? 1 : 0;
          if (own == blobs_.end()) all.push_back(std::move(old));
        }
      });
    }
    return present == blobs_.size() ? std::nullopt : std::optional(std::move(all));
  }

  // Returns the file's entry for the table's metadata.
  boost::json::object Write(const Location& file, const std::vector<PuffinBlob>& blobs) const {
    const PuffinFile puffin = PuffinFile::Of(blobs);
    store_.Write(file, puffin.bytes);
    boost::json::array descriptions;
    for (const PuffinBlob& blob : blobs)
      descriptions.emplace_back(blob.description).as_object().erase("compression-codec");
    return {{"snapshot-id", snapshot_},
            {"statistics-path", file.ToString()},
            {"file-size-in-bytes", puffin.bytes.size()},
            {"file-footer-size-in-bytes", puffin.footer_size},
            {"blob-metadata", descriptions}};
  }

  // Returns false if another commit came first. After any other failure this one may have happened,
  // so its files must stay.
  bool Swap(const Location& next) {
    wire::Table changed = table_;
    const std::string previous =
        std::exchange(changed.parameters[kMetadataLocation], next.ToString());
    changed.parameters["previous_metadata_location"] = previous;
    wire::EnvironmentContext context;
    context.properties = {{"expected_parameter_key", kMetadataLocation},
                          {"expected_parameter_value", previous},
                          {"DO_NOT_UPDATE_STATS", "true"}};
    try {
      client_.Call([&](wire::StatStoreClient& service) {
        service.alter_table_with_environment_context(database_, table_.tableName, changed, context);
      });
      return true;
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with("The table has been modified")) return false;
      throw;
    }
  }

  Client& client_;
  const MetadataStore& store_;
  const std::string database_;
  wire::Table table_;
  const int64_t snapshot_;
  const std::vector<PuffinBlob> blobs_;
};

}  // namespace

std::optional<Location> CommitPuffin(Client& client, const MetadataStore& store,
                                     const wire::AnalysisPlan& plan) {
  const std::vector<wire::StoredPiece>& pieces = plan.targets.at(0).pieces;
  if (pieces.empty() || !pieces[0].__isset.snapshot) return std::nullopt;
  const int64_t snapshot = pieces[0].snapshot;
  std::vector<PuffinBlob> blobs =
      ThetaBlobs(TableMetadata(store, MetadataFileOf(plan.table)), snapshot, pieces);
  if (blobs.empty()) return std::nullopt;
  return PuffinCommit(client, store, plan.table, snapshot, std::move(blobs)).Run();
}

}  // namespace statstore::analyze
