#include "catalog/objects/partition_writes.h"

#include <fmt/format.h>

#include <set>

#include "catalog/objects/file_changes.h"
#include "catalog/objects/size_rules.h"
#include "catalog/core/schema.h"
#include "catalog/statistics/served_table.h"
#include "catalog/state/shares.h"
#include "common/calendar.h"
#include "stats/basic_stats.h"
#include "storage/statistics_rows.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::PartitionRecord;
using storage::TableRecord;

// Within what PostgreSQL can index.
constexpr size_t kMaxPartitionNameLength = 2000;

void CheckOwner(const TableRecord& table, const wire::Partition& partition) {
  const TableName own = table.name();
  const TableName claimed = NameTable(partition.dbName.empty() ? own.database : partition.dbName,
                                      partition.tableName.empty() ? own.table : partition.tableName,
                                      partition.catName.empty() ? own.catalog : partition.catName);
  if (claimed != own) {
    throw Error(ErrorCode::kFailed, "a partition of {} does not belong to the target table {}",
                claimed.ToString(), own.ToString());
  }
}

template <typename Partition>
std::vector<storage::IndexEntry> IndexEntries(const TableRecord& table,
                                              const std::vector<Partition>& partitions) {
  std::vector<storage::IndexEntry> entries;
  entries.reserve(partitions.size());
  for (const storage::PartitionSummary& partition : partitions) {
    entries.push_back({partition.id, IndexKeysOf(table.table.partitionKeys, partition.name)});
  }
  return entries;
}

void SetLocation(PartitionRecord& record, const Location& location) {
  record.partition.sd.__set_location(location.ToString());
  record.location_key = location.Key();
}

// Takes over what the client may set. A missing descriptor, location or column list is kept.
void Adopt(PartitionRecord& record, const wire::Partition& sent) {
  wire::Partition& partition = record.partition;
  partition.values = sent.values;
  partition.lastAccessTime = sent.lastAccessTime;
  partition.parameters = sent.parameters;
  if (!sent.__isset.sd) return;
  std::optional<Location> location = LocationOf(sent.sd);
  if (!location) location = LocationOf(partition.sd);
  std::vector<wire::FieldSchema> columns = std::move(partition.sd.cols);
  partition.__set_sd(sent.sd);
  if (sent.sd.cols.empty()) partition.sd.cols = std::move(columns);
  partition.sd.__isset.location = false;
  NormalizeDescriptor(partition.sd);
  if (location) SetLocation(record, *location);
}

// Returns whether the partition has a new row count.
bool SettlePartition(Metastore& metastore, const TableRecord& table, PartitionRecord& record,
                     const ParameterWrite& write) {
  const Reconciliation result =
      SettleParameters(metastore.warehouse, write, record.partition.parameters, record.provenance);
  record.size = CurrentSize(record.partition.parameters, record.provenance);
  if (result.rows_written) {
    record.rows_version = table.version;
    record.share_of_rows.reset();
  }
  if (record.provenance.rows == stored::Source::STALE) record.rows_version = 0;
  return result.rows_written;
}

PartitionRecord PrepareNewPartition(Metastore& metastore, FileChanges& files,
                                    const TableRecord& table, const std::string& name,
                                    const wire::Partition& sent, const Parameters& context) {
  PartitionRecord record = NewPartitionRecord(table, name, sent);
  wire::Partition& partition = record.partition;
  RemoveEchoedShare(partition.parameters);

  std::optional<Location> location = LocationOf(partition.sd);
  bool existed = false;
  if (IsView(table.table)) {
    if (location) throw Error(ErrorCode::kFailed, "Cannot specify location for a view partition");
  } else {
    if (!location) {
      location = Location::Parse(table.table.sd.location).Child(name);
      SetLocation(record, *location);
    }
    existed = files.EnsureDirectory(*location, ReachOf(table.table));
  }
  SettlePartition(metastore, table, record,
                  {.stored = {},
                   .served = {},
                   .context = context,
                   .directory = existed ? location : std::nullopt,
                   .rule = RuleForNewObject(partition.parameters, context, existed),
                   .bridge = IsBridged(metastore, table.table)});
  return record;
}

// Applies a client's changes to stored partitions.
class PartitionEditor {
 public:
  PartitionEditor(Metastore& metastore, TableRecord& table, const Parameters& context)
      : metastore_(metastore),
        table_(table),
        context_(context),
        columns_(DataColumns(table.table)) {}

  // `moved_to` is where the server has just put the partition's files.
  void Edit(PartitionRecord& record, const wire::Partition& sent,
            const std::optional<Location>& moved_to = std::nullopt) {
    Parameters served = ServedParameters(metastore_, table_, columns_, record);
    const wire::Partition old = record.partition;
    const std::optional<std::string> old_key = record.location_key;
    Adopt(record, sent);
    const bool echoes_share = TakeBackShare(record, served);
    if (moved_to) SetLocation(record, *moved_to);
    const bool other_files = !moved_to && record.location_key != old_key;
    const SizeRule rule =
        IsView(table_.table)
            ? SizeRule::kKeep
            : RuleForAlteredPartition(old.parameters, sent.parameters, context_, other_files);
    rows_written_ |= SettlePartition(metastore_, table_, record,
                                     {.stored = old.parameters,
                                      .served = served,
                                      .context = context_,
                                      .directory = LocationOf(record.partition.sd),
                                      .rule = rule,
                                      .bridge = IsBridged(metastore_, table_.table)});
    if (echoes_share) record.partition.parameters.erase(kAccuracyParameter);
    outdated_.Note(record, old.sd.cols);
  }

  void Save(Connection& db, const std::vector<PartitionRecord>& records) {
    outdated_.Delete(db, table_.id);
    storage::UpdatePartitions(db, table_.id, records);
    if (rows_written_) PreferPartitions(db, table_);
  }

 private:
  // A share that comes back unchanged gives way to the partition's own count. Anything else ends
  // the share, and is new even if it equals that count. Returns whether it was an echo.
  bool TakeBackShare(PartitionRecord& record, Parameters& served) const {
    Parameters& sent = record.partition.parameters;
    const bool echo = RemoveEchoedShare(sent);
    if (echo && served.contains(kNumRows)) sent[kNumRows] = served[kNumRows];
    if (!echo && ServedShare(metastore_, table_, record)) {
      served.erase(kNumRows);
      record.share_of_rows.reset();
    }
    return echo;
  }

  Metastore& metastore_;
  TableRecord& table_;
  const Parameters& context_;
  const std::vector<SparkField> columns_;
  OutdatedStatistics outdated_;
  bool rows_written_ = false;
};

}  // namespace

std::string NameOfPartition(const TableRecord& table, const wire::Partition& partition) {
  std::string name = MakePartitionName(table.table.partitionKeys, partition.values);
  if (name.size() > kMaxPartitionNameLength) {
    throw Error(ErrorCode::kFailed, "a partition name may have at most {} bytes, not {}",
                kMaxPartitionNameLength, name.size());
  }
  return name;
}

PartitionRecord NewPartitionRecord(const TableRecord& table, const std::string& name,
                                   const wire::Partition& sent) {
  PartitionRecord record;
  record.name = name;
  wire::Partition& partition = record.partition;
  partition.__set_catName(table.table.catName);
  partition.dbName = table.table.dbName;
  partition.tableName = table.table.tableName;
  partition.createTime = static_cast<int32_t>(NowSeconds());
  if (!IsView(table.table) && !sent.__isset.sd) {
    partition.__set_sd(table.table.sd);
    partition.sd.location.clear();
  }
  Adopt(record, sent);
  return record;
}

void InsertAndIndex(Connection& db, const TableRecord& table,
                    std::vector<PartitionRecord>& records) {
  if (records.empty()) return;
  storage::InsertPartitions(db, table.id, records);
  storage::AddToIndex(db, table.id, IndexEntries(table, records));
}

std::vector<wire::Partition> AddPartitions(Metastore& metastore, const TableName& table,
                                           const std::vector<wire::Partition>& partitions,
                                           IfExists if_exists, const Parameters& context) {
  std::vector<wire::Partition> added;
  if (partitions.empty()) return added;
  FileChanges::Transact(metastore, table, [&](Connection& db, FileChanges& files) {
    TableRecord owner = RequireLockedTable(db, table);
    std::vector<std::string> names;
    for (const wire::Partition& partition : partitions) {
      CheckOwner(owner, partition);
      names.push_back(NameOfPartition(owner, partition));
    }
    std::set<std::string> skipped;
    for (const auto& existing : storage::FindPartitionSummaries(db, owner.id, names)) {
      skipped.insert(existing.name);
      if (if_exists == IfExists::kSkip) continue;
      throw Error(ErrorCode::kAlreadyExists,
                  "Partition already exists: Partition(values:[{}], dbName:{}, tableName:{})",
                  fmt::join(PartitionValuesOf(existing.name), ", "), table.database, table.table);
    }
    std::set<std::string_view> seen;
    for (const std::string& name : names) {
      if (!skipped.contains(name) && !seen.insert(name).second) {
        throw Error(ErrorCode::kFailed, "Duplicate partitions in the list: {}", name);
      }
    }
    std::vector<PartitionRecord> records;
    for (size_t i = 0; i < names.size(); ++i) {
      if (skipped.contains(names[i])) continue;
      records.push_back(
          PrepareNewPartition(metastore, files, owner, names[i], partitions[i], context));
    }
    InsertAndIndex(db, owner, records);
    if (!records.empty()) PreferPartitions(db, owner);
    added = ServePartitions(metastore, owner, std::move(records));
  });
  return added;
}

void AlterPartitions(Metastore& metastore, const TableName& table,
                     const std::vector<wire::Partition>& partitions, const Parameters& context) {
  metastore.pool.Write([&](Connection& db) {
    TableRecord owner = RequireLockedTable(db, table);
    std::map<std::string, const wire::Partition*> last_by_name;
    PartitionQuery query{.names = std::vector<std::string>(), .must_exist = true};
    for (const wire::Partition& partition : partitions) {
      CheckOwner(owner, partition);
      last_by_name[query.names->emplace_back(NameOfPartition(owner, partition))] = &partition;
    }
    std::vector<PartitionRecord> records = SelectPartitions(metastore, db, owner, query);
    PartitionEditor editor(metastore, owner, context);
    for (PartitionRecord& record : records) editor.Edit(record, *last_by_name.at(record.name));
    editor.Save(db, records);
  });
}

void RenamePartition(Metastore& metastore, const TableName& table,
                     const std::vector<std::string>& old_values, const wire::Partition& renamed) {
  FileChanges::Transact(metastore, table, [&](Connection& db, FileChanges& files) {
    TableRecord owner = RequireLockedTable(db, table);
    auto records =
        SelectPartitions(metastore, db, owner, {.values = old_values, .must_exist = true});
    PartitionRecord& record = records.front();
    storage::RemoveFromIndex(db, owner.id, IndexEntries(owner, records));
    record.name = NameOfPartition(owner, renamed);
    if (!storage::FindPartitionSummaries(db, owner.id, {record.name}).empty()) {
      throw Error(ErrorCode::kInvalidOperation, "Partition already exists: {}.[{}]",
                  table.ToString(), fmt::join(renamed.values, ", "));
    }
    std::optional<Location> moved_to;
    if (const auto from = LocationOf(record.partition.sd); from && IsManaged(owner.table)) {
      moved_to = Location::Parse(owner.table.sd.location).Child(record.name);
      if (moved_to->Key() != from->Key()) {
        files.Move(db, *from, *moved_to, {.partition_ids = {record.id}});
      }
    }
    const Parameters no_context;
    PartitionEditor editor(metastore, owner, no_context);
    editor.Edit(record, renamed, moved_to);
    editor.Save(db, records);
    storage::AddToIndex(db, owner.id, IndexEntries(owner, records));
  });
}

std::vector<wire::Partition> DropPartitions(Metastore& metastore, const TableName& table,
                                            const PartitionQuery& query, DeleteData delete_data) {
  std::vector<wire::Partition> dropped;
  FileChanges::Transact(metastore, table, [&](Connection& db, FileChanges& files) {
    TableRecord owner = RequireLockedTable(db, table);
    std::vector<PartitionRecord> records = SelectPartitions(metastore, db, owner, query);
    std::vector<int64_t> ids;
    for (const PartitionRecord& record : records) {
      ids.push_back(record.id);
      const auto location = LocationOf(record.partition.sd);
      if (location && delete_data == DeleteData::kYes && IsManaged(owner.table)) {
        files.DeleteLater(*location);
        files.PruneParentsLater(*location, Location::Parse(owner.table.sd.location));
      }
    }
    if (!ids.empty()) {
      storage::RemoveFromIndex(db, owner.id, IndexEntries(owner, records));
      storage::DeletePartitions(db, owner.id, ids);
      PreferPartitions(db, owner);
    }
    dropped = ServePartitions(metastore, owner, std::move(records));
  });
  return dropped;
}

void RebuildPartitionIndex(Connection& db, const TableRecord& table) {
  storage::ClearIndex(db, table.id);
  storage::AddToIndex(db, table.id,
                      IndexEntries(table, storage::ListPartitionSummaries(db, table.id)));
}

void OutdatedStatistics::Note(PartitionRecord& record,
                              const std::vector<wire::FieldSchema>& old_columns) {
  if (old_columns == record.partition.sd.cols) return;
  const auto columns = ChangedColumns(FieldsOf(old_columns), FieldsOf(record.partition.sd.cols));
  if (columns.empty()) return;
  ClearColumnFlags(record.partition.parameters, columns);
  partitions_by_columns_[columns].push_back(record.id);
}

void OutdatedStatistics::Delete(Connection& db, int64_t table_id) const {
  for (const auto& [columns, ids] : partitions_by_columns_) {
    storage::DeleteStatistics(db, {.table_id = table_id, .partition_ids = ids, .columns = columns});
  }
}

}  // namespace statstore::catalog
