#include "catalog/statistics/statistics_writes.h"

#include <set>

#include "catalog/cache/aggregation.h"
#include "catalog/core/partition_selection.h"
#include "catalog/core/schema.h"
#include "catalog/statistics/served_table.h"
#include "catalog/state/shares.h"
#include "catalog/statistics/statistics_reads.h"
#include "common/calendar.h"
#include "stats/basic_stats.h"
#include "stats/merge.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::PartitionRecord;
using storage::StatisticsRecord;
using storage::TableRecord;
using stored::Source;

constexpr size_t kMaxEngineLength = 128;

// Whether Hive could answer count, min and max from these figures.
bool Answerable(const ColumnStats& stats, std::optional<int64_t> rows) {
  const bool has_bounds = stats.low && stats.high;
  const bool needs_bounds =
      stats.low || stats.high || (IsOrdered(stats.kind) && stats.distinct.value_or(2) > 1);
  return stats.nulls && (has_bounds || !needs_bounds) && !FindContradiction(stats, rows);
}

// Whether a client is only writing back what it was served from Spark's statistics.
bool IsEcho(ColumnStats sent, ColumnStats translated) {
  if (!sent.ndv_sketch.empty()) return false;
  for (ColumnStats* stats : {&sent, &translated}) {
    stats->analyzed_at.reset();
    stats->histogram.reset();
    stats->kll_sketch.clear();
  }
  return sent == translated;
}

std::vector<NamedStats> WithoutEchoes(std::vector<NamedStats> sent,
                                      const std::map<std::string, NamedStats>& served) {
  std::erase_if(sent, [&](const NamedStats& one) {
    const auto found = served.find(Lower(one.column));
    return found != served.end() && IsEcho(one.stats, found->second.stats);
  });
  return sent;
}

// Whoever analyzes a partition's columns has counted its rows. If that left its share in place,
// the share was right.
void ConfirmShare(const Metastore& metastore, const TableRecord& table, PartitionRecord& record) {
  const auto share = ServedShare(metastore, table, record);
  record.share_of_rows.reset();
  if (!share) return;
  record.partition.parameters[kNumRows] = std::to_string(*share);
  record.provenance.rows = Source::HIVE;
  record.size = CurrentSize(record.partition.parameters, record.provenance);
}

// Gathers one call's rows, and keeps the flags and provenance of their owners in step.
class StatisticsWriter {
 public:
  StatisticsWriter(Connection& db, const TableRecord& table, const std::string& engine,
                   WriteMode mode, const std::vector<int64_t>& partition_ids)
      : table_(table), engine_(engine), mode_(mode) {
    for (const SparkField& column : DataColumns(table.table)) {
      kinds_[Lower(column.name)] = KindOfType(column.type);
    }
    if (mode == WriteMode::kReplace) return;
    storage::ScanStatistics(
        db, {.table_id = table.id, .partition_ids = partition_ids, .engine = engine},
        [&](StatisticsRecord& record) { stored_[{record.partition_id, record.column}] = record; });
  }

  // Returns the columns that were written.
  std::vector<std::string> Add(int64_t partition_id, const std::vector<NamedStats>& sent,
                               Parameters& parameters, stored::Provenance& provenance) {
    const std::optional<int64_t> rows = CurrentSize(parameters, provenance).rows;
    Accuracy accuracy = Accuracy::Read(parameters);
    const std::set<std::string> flagged = accuracy.columns;
    std::vector<std::string> written;
    for (const NamedStats& one : sent) {
      StatisticsRecord record{partition_id, Lower(one.column), Lower(one.type), one.stats,
                              rows,         table_.version};
      if (!kinds_.contains(record.column)) {
        throw Error(ErrorCode::kFailed, "Column {} doesn't exist in table {} in database {}",
                    record.column, table_.table.tableName, table_.table.dbName);
      }
      // A partition may still have a type that the table no longer has.
      bool answerable = kinds_.at(record.column) == record.stats.kind;
      if (mode_ == WriteMode::kMerge) {
        if (engine_ == kHiveEngine && !flagged.contains(record.column)) continue;
        answerable &= MergeWithStored(record);
      }
      if (answerable && Answerable(record.stats, rows)) {
        accuracy.columns.insert(record.column);
      } else {
        accuracy.columns.erase(record.column);
      }
      record.stats.analyzed_at = now_;
      written.push_back(record.column);
      pending_[{partition_id, record.column}] = record;
    }
    // All engines share the flag, but Hive answers from its own statistics.
    if (engine_ != kHiveEngine || written.empty()) return {};
    accuracy.Write(parameters);
    ClearContradictedAccuracy(parameters);
    for (const std::string& column : written) provenance.columns.erase(column);
    // Whoever analyzes columns has counted the rows, even if the count did not change.
    if (provenance.rows == Source::STALE && ReadTrustedRows(parameters)) {
      provenance.rows = Source::HIVE;
    }
    return written;
  }

  void Store(Connection& db) {
    std::vector<StatisticsRecord> records;
    records.reserve(pending_.size());
    for (auto& [key, record] : pending_) records.push_back(std::move(record));
    if (!records.empty()) storage::PutStatistics(db, table_.id, engine_, records);
  }

 private:
  using Key = std::pair<int64_t, std::string>;

  // Returns whether both sides were fit to answer from.
  bool MergeWithStored(StatisticsRecord& record) {
    const Key key{record.partition_id, record.column};
    const auto& earlier = pending_.contains(key) ? pending_ : stored_;
    const auto found = earlier.find(key);
    if (found == earlier.end()) return true;
    const StatisticsRecord& old = found->second;
    if (old.stats.kind != record.stats.kind) return false;
    const bool grew = old.rows && record.rows > old.rows;
    StatsMerger merger(record.stats.kind);
    merger.Add(old.stats, grew ? old.rows : std::nullopt);
    merger.Add(record.stats, grew ? std::optional(*record.rows - *old.rows) : std::nullopt);
    const bool both_sound =
        Answerable(old.stats, std::nullopt) && Answerable(record.stats, std::nullopt);
    record.stats = merger.Finish();
    return both_sound;
  }

  const TableRecord& table_;
  const std::string& engine_;
  const WriteMode mode_;
  const int64_t now_ = NowSeconds();
  std::map<std::string, std::optional<ValueKind>> kinds_;
  std::map<Key, StatisticsRecord> stored_;
  std::map<Key, StatisticsRecord> pending_;
};

// Returns the columns that had a translation, whose originals are now stale.
std::vector<std::string> WithdrawTranslations(
    const Metastore& metastore, TableRecord& table,
    const std::optional<std::vector<std::string>>& columns) {
  std::vector<std::string> withdrawn;
  for (const auto& [column, translation] : TranslatedColumns(metastore, table)) {
    if (columns && std::ranges::count(*columns, column) == 0) continue;
    table.provenance.columns[column] = Source::STALE;
    withdrawn.push_back(column);
  }
  return withdrawn;
}

void ClearFlags(Parameters& parameters, const std::optional<std::vector<std::string>>& columns) {
  const std::set<std::string> flagged = Accuracy::Read(parameters).columns;
  ClearColumnFlags(parameters, columns.value_or(std::vector(flagged.begin(), flagged.end())));
}

}  // namespace

void PutStatistics(Metastore& metastore, const TableName& table, const std::string& engine,
                   const StatsByPartition& batch, WriteMode mode) {
  if (engine.size() > kMaxEngineLength) {
    throw Error(ErrorCode::kInvalidInput, "an engine name may have at most {} bytes",
                kMaxEngineLength);
  }
  metastore.pool.Write([&](Connection& db) {
    TableRecord owner = RequireLockedTable(db, table);
    PartitionQuery query{.names = std::vector<std::string>(), .must_exist = true};
    for (const auto& [name, sent] : batch) {
      if (!name.empty()) query.names->push_back(name);
    }
    std::vector<PartitionRecord> partitions;
    if (!query.names->empty()) partitions = SelectPartitions(metastore, db, owner, query);
    std::vector<int64_t> ids{storage::kTableLevel};
    for (const PartitionRecord& record : partitions) ids.push_back(record.id);

    StatisticsWriter writer(db, owner, engine, mode, ids);
    const stored::Provenance provenance_before = owner.provenance;
    std::map<std::string, NamedStats> translated;
    if (engine == kHiveEngine) translated = TranslatedColumns(metastore, owner);
    for (PartitionRecord& record : partitions) {
      const auto facts =
          WithoutEchoes(batch.at(record.name), SharedColumns(metastore, owner, translated, record));
      if (facts.empty()) continue;
      if (engine == kHiveEngine) ConfirmShare(metastore, owner, record);
      Parameters& parameters = record.partition.parameters;
      const auto written = writer.Add(record.id, facts, parameters, record.provenance);
      if (written.empty()) continue;
      // Trino adds to what it was served, so these figures may rest on a share. Only a count by
      // Hive shows that the partition has been read since.
      if (IsBridged(metastore, owner.table) &&
          record.id <= owner.provenance.last_shared_partition &&
          !Accuracy::Read(parameters).basic) {
        ClearColumnFlags(parameters, written);
      }
      if (record.provenance.rows != Source::STALE) record.rows_version = owner.version;
      owner.provenance.rows = Source::HIVE;
      for (const std::string& column : written) owner.provenance.columns.erase(column);
    }
    if (const auto own = batch.find(""); own != batch.end()) {
      writer.Add(storage::kTableLevel, WithoutEchoes(own->second, translated),
                 owner.table.parameters, owner.provenance);
    }
    writer.Store(db);
    storage::UpdatePartitions(db, owner.id, partitions);
    if (batch.contains("") || owner.provenance != provenance_before) SaveTable(db, owner);
  });
}

void DeleteStatistics(Metastore& metastore, const TableName& table, const StatsDeletion& deletion) {
  std::optional<std::vector<std::string>> columns = deletion.columns;
  if (columns) std::ranges::transform(*columns, columns->begin(), Lower);
  const bool affects_hive = deletion.engine.value_or(kHiveEngine) == kHiveEngine;

  metastore.pool.Write([&](Connection& db) {
    TableRecord owner = RequireLockedTable(db, table);
    storage::StatisticsSelection selection{
        .table_id = owner.id, .columns = columns, .engine = deletion.engine};
    const bool table_level = deletion.partitions == std::vector<std::string>{""};
    std::vector<PartitionRecord> partitions;
    if (!table_level) {
      partitions = SelectPartitions(metastore, db, owner,
                                    {.names = deletion.partitions, .must_exist = true});
      selection.partition_ids.clear();
      for (const PartitionRecord& record : partitions) selection.partition_ids.push_back(record.id);
    }
    const std::vector<std::string> deleted = storage::DeleteStatistics(db, selection);
    bool found = !deleted.empty();

    if (affects_hive) {
      found |= !WithdrawTranslations(metastore, owner, columns).empty();
      // Older statistics of Spark's must not come back when those that outdated them are removed.
      for (const std::string& column : deleted) {
        if (IsBridged(metastore, owner.table) &&
            SourceOfColumn(owner.provenance, column) == Source::HIVE) {
          EraseSparkColumn(owner.table.parameters, column);
        }
      }
      if (table_level) ClearFlags(owner.table.parameters, columns);
      for (PartitionRecord& record : partitions) ClearFlags(record.partition.parameters, columns);
      storage::UpdatePartitions(db, owner.id, partitions);
      SaveTable(db, owner);
    }
    if (!found && columns && !columns->empty()) {
      throw Error(ErrorCode::kNotFound, "Column stats doesn't exist for table={} col={}",
                  table.ToString(), columns->front());
    }
  });
}

}  // namespace statstore::catalog
