#include "catalog/objects/imports.h"

#include <xxhash.h>

#include "catalog/cache/aggregation.h"
#include "catalog/objects/constraints.h"
#include "catalog/objects/databases.h"
#include "catalog/objects/file_changes.h"
#include "catalog/core/names.h"
#include "catalog/objects/size_rules.h"
#include "catalog/objects/partition_writes.h"
#include "catalog/core/schema.h"
#include "catalog/statistics/served_table.h"
#include "catalog/objects/table_writes.h"
#include "common/calendar.h"
#include "stats/basic_stats.h"
#include "storage/definition.h"
#include "storage/statistics_rows.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::PartitionRecord;
using storage::RowLock;
using storage::TableRecord;

std::string ImportDigest(const apache::thrift::TBase& object) {
  const std::string bytes = storage::EncodeDefinition(object);
  std::string digest;
  AppendBig(digest, XXH3_64bits(bytes.data(), bytes.size()));
  return digest;
}

[[noreturn]] void ThrowMadeHere(std::string_view kind) {
  throw Error(ErrorCode::kAlreadyExists,
              "statstore has a {} of this name that no import made; --force replaces it", kind);
}

// The source does not say which engine's statistics are the newer. Hive's are taken where they are
// flagged accurate, and Spark's elsewhere.
stored::Provenance SettleImported(Metastore& metastore, const wire::Table& table,
                                  Parameters& parameters, const std::vector<NamedStats>& statistics,
                                  std::string digest) {
  const Accuracy claimed = Accuracy::Read(parameters);
  stored::Provenance provenance;
  SettleParameters(
      metastore.warehouse,
      {.stored = {}, .served = {}, .context = {}, .bridge = IsBridged(metastore, table)},
      parameters, provenance);
  provenance.import_digest = std::move(digest);
  const std::optional<int64_t> rows = CurrentSize(parameters, provenance).rows;
  Accuracy accuracy = Accuracy::Read(parameters);
  const std::set<std::string> settled = accuracy.columns;
  for (const NamedStats& one : statistics) {
    const std::string column = Lower(one.column);
    if (FindContradiction(one.stats, rows)) {
      accuracy.columns.erase(column);
    } else if (accuracy.basic && claimed.columns.contains(column)) {
      accuracy.columns.insert(column);
      provenance.columns.erase(column);
    }
  }
  if (accuracy.columns != settled) accuracy.Write(parameters);
  // Nor does it say when they were gathered.
  for (auto& [column, time] : provenance.spark_written_at) {
    time = ReadCount(parameters, kDdlTime).value_or(time);
  }
  return provenance;
}

// Replaces all of Hive's statistics of the owners that are added to it.
class ImportedStatistics {
 public:
  explicit ImportedStatistics(const TableRecord& table) : table_(table) {}

  void Add(int64_t owner, const Parameters& parameters, const std::vector<NamedStats>& statistics) {
    owners_.push_back(owner);
    for (const NamedStats& one : statistics) {
      storage::StatisticsRecord& record =
          records_.emplace_back(owner, Lower(one.column), Lower(one.type), one.stats,
                                ReadTrustedRows(parameters), table_.version);
      record.stats.analyzed_at =
          std::min(ReadCount(parameters, kDdlTime).value_or(0), NowSeconds());
    }
  }

  void Save(Connection& db) const {
    storage::DeleteStatistics(
        db, {.table_id = table_.id, .partition_ids = owners_, .engine = kHiveEngine});
    if (!records_.empty()) storage::PutStatistics(db, table_.id, kHiveEngine, records_);
  }

 private:
  const TableRecord& table_;
  std::vector<int64_t> owners_;
  std::vector<storage::StatisticsRecord> records_;
};

int64_t ImportCatalog(Connection& db, const std::string& name, wire::Catalog catalog) {
  if (const auto found = storage::FindCatalog(db, name, RowLock::kShare)) return found->id;
  if (Lower(catalog.name) != name) throw Error(ErrorCode::kNotFound, "No catalog {}", name);
  ValidateName(name, "catalog");
  catalog.name = name;
  storage::InsertCatalog(db, catalog, Location::Parse(catalog.locationUri).Key());
  return storage::FindCatalog(db, name, RowLock::kShare).value().id;
}

void ImportFunction(Connection& db, const DatabaseName& database, int64_t database_id,
                    wire::Function function) {
  ValidateName(function.functionName, "function");
  function.dbName = database.database;
  function.__set_catName(database.catalog);
  storage::DeleteFunction(db, database_id, function.functionName);
  storage::InsertFunction(db, database_id, function);
}

// Partitions whose counts Hive vouches for are newer than what Spark left on their table.
void PreferVouchedPartitions(Connection& db, TableRecord& table,
                             const std::vector<PartitionRecord>& partitions) {
  const stored::Provenance before = table.provenance;
  for (const PartitionRecord& record : partitions) {
    const Accuracy accuracy = Accuracy::Read(record.partition.parameters);
    if (accuracy.basic) table.provenance.rows = stored::Source::HIVE;
    for (const std::string& column : accuracy.columns) table.provenance.columns.erase(column);
  }
  if (table.provenance != before) SaveTable(db, table);
}

}  // namespace

wire::ImportResponse ImportDatabase(Metastore& metastore,
                                    const wire::ImportDatabaseRequest& request) {
  wire::Database database = request.database;
  const DatabaseName name = NormalizeNewDatabase(database);
  database.__set_type(wire::DatabaseType::NATIVE);
  if (!database.__isset.ownerType) database.__set_ownerType(wire::PrincipalType::USER);
  const storage::DatabaseKeys keys = NormalizeLocations(database);
  return metastore.pool.Write([&](Connection& db) {
    FileChanges::LockScope(db, {name});
    const int64_t catalog_id = ImportCatalog(db, name.catalog, request.catalog);
    wire::ImportResponse response;
    if (const auto old = storage::FindDatabase(db, name, RowLock::kUpdate)) {
      if (!request.force && name.database != "default" &&
          old->database.createTime != database.createTime &&
          old->database.locationUri != database.locationUri) {
        ThrowMadeHere("database");
      }
      (old->database == database ? response.unchanged : response.updated) = 1;
      storage::UpdateDatabase(db, {old->id, database}, keys);
    } else {
      response.added = 1;
      storage::InsertDatabase(db, catalog_id, database, keys);
    }
    const int64_t id = RequireDatabase(db, name, RowLock::kNone).id;
    for (const wire::Function& function : request.functions) ImportFunction(db, name, id, function);
    return response;
  });
}

wire::ImportResponse ImportTable(Metastore& metastore, const WithStatistics<wire::Table>& table,
                                 const std::string& source, Force force) {
  TableRecord normalized{.table = table.object};
  const TableName name = NormalizeNewTable(normalized.table);
  normalized.table.colStats = {};
  normalized.location_key = DataLocationKey(normalized.table);
  normalized.provenance = SettleImported(metastore, normalized.table, normalized.table.parameters,
                                         table.statistics, ImportDigest(table.object));
  normalized.provenance.import_source = source;
  return metastore.pool.Write([&](Connection& db) {
    FileChanges::LockScope(db, name);
    TableRecord record = normalized;
    record.database_id = RequireDatabase(db, name, RowLock::kShare).id;
    wire::ImportResponse response;
    if (const auto found = storage::FindTable(db, name); found && force == Force::kNo) {
      if (found->provenance.import_digest.empty()) ThrowMadeHere("table");
      // With the same creation time, it is the same source under a new address.
      if (found->provenance.import_source != source &&
          found->table.createTime != record.table.createTime) {
        throw Error(ErrorCode::kAlreadyExists,
                    "statstore has a table of this name from another source; --force replaces it");
      }
      if (found->provenance.import_digest == record.provenance.import_digest) {
        response.unchanged = 1;
        return response;
      }
    }
    const storage::SizeSummary size = CurrentSize(record.table.parameters, record.provenance);
    const std::optional<TableRecord> old = storage::LockTable(db, name);
    (old ? response.updated : response.added) = 1;
    if (old && old->table.createTime == record.table.createTime &&
        std::ranges::equal(old->table.partitionKeys, record.table.partitionKeys, {},
                           &wire::FieldSchema::name, &wire::FieldSchema::name)) {
      record.id = old->id;
      record.provenance.altered_version = record.version = old->version;
      AdaptConstraints(db, *old, record.table);
      storage::UpdateTable(db, record, size);
      if (old->table.partitionKeys != record.table.partitionKeys) RebuildPartitionIndex(db, record);
    } else {
      if (old) storage::DeleteTable(db, old->id);
      storage::InsertTable(db, record, size);
    }
    ImportedStatistics statistics(record);
    statistics.Add(storage::kTableLevel, record.table.parameters, table.statistics);
    statistics.Save(db);
    return response;
  });
}

wire::ImportResponse ImportPartitions(
    Metastore& metastore, const TableName& table,
    const std::vector<WithStatistics<wire::Partition>>& partitions, Force force) {
  return metastore.pool.Write([&](Connection& db) {
    FileChanges::LockScope(db, table);
    TableRecord owner = RequireLockedTable(db, table);
    std::map<std::string, const WithStatistics<wire::Partition>*> sent;
    std::vector<std::string> names;
    for (const auto& one : partitions) {
      sent[names.emplace_back(NameOfPartition(owner, one.object))] = &one;
    }
    std::map<std::string, PartitionRecord> stored;
    for (PartitionRecord& record : storage::FindPartitions(db, owner, names)) {
      stored[record.name] = std::move(record);
    }
    wire::ImportResponse response;
    std::vector<PartitionRecord> added;
    std::vector<PartitionRecord> written;
    std::vector<PartitionRecord> unchanged;
    for (const auto& [name, one] : sent) {
      const std::string digest = ImportDigest(one->object);
      const auto old = stored.find(name);
      const bool exists = old != stored.end();
      if (exists && force == Force::kNo) {
        if (old->second.provenance.import_digest.empty()) ThrowMadeHere("partition");
        if (old->second.provenance.import_digest == digest) {
          ++response.unchanged;
          unchanged.push_back(std::move(old->second));
          continue;
        }
      }
      ++(exists ? response.updated : response.added);
      PartitionRecord& record =
          (exists ? written : added).emplace_back(NewPartitionRecord(owner, name, one->object));
      if (exists) record.id = old->second.id;
      record.partition.createTime = one->object.createTime;
      record.provenance = SettleImported(metastore, owner.table, record.partition.parameters,
                                         one->statistics, digest);
      record.size = CurrentSize(record.partition.parameters, record.provenance);
      record.rows_version = owner.version;
    }
    storage::UpdatePartitions(db, owner.id, written);
    InsertAndIndex(db, owner, added);
    std::ranges::move(added, std::back_inserter(written));
    ImportedStatistics statistics(owner);
    for (const PartitionRecord& record : written) {
      statistics.Add(record.id, record.partition.parameters, sent.at(record.name)->statistics);
    }
    statistics.Save(db);
    PreferVouchedPartitions(db, owner, written);
    PreferVouchedPartitions(db, owner, unchanged);
    return response;
  });
}

UntranslatedObjects ReadUntranslated(Metastore& metastore, const TableName& table,
                                     const std::vector<std::string>& partition_names) {
  if (partition_names.size() > metastore.options.max_partitions) {
    throw Error(ErrorCode::kInvalidInput, "more partitions are named than --max_partitions");
  }
  return metastore.pool.Read([&](Connection& db) {
    const TableRecord owner = RequireTable(db, table);
    UntranslatedObjects found{.table = {owner.table},
                              .imported = !owner.provenance.import_digest.empty(),
                              .source = owner.provenance.import_source};
    storage::StatisticsSelection selection{.table_id = owner.id, .engine = kHiveEngine};
    std::map<int64_t, size_t> places;
    for (PartitionRecord& record : storage::FindPartitions(db, owner, partition_names)) {
      selection.partition_ids.push_back(record.id);
      if (!record.provenance.import_digest.empty())
        found.imported_partitions.push_back(record.name);
      places[record.id] = found.partitions.size();
      found.partitions.push_back({std::move(record.partition)});
    }
    storage::ScanStatistics(db, selection, [&](storage::StatisticsRecord& record) {
      auto& list = record.partition_id == storage::kTableLevel
                       ? found.table.statistics
                       : found.partitions[places.at(record.partition_id)].statistics;
      list.push_back({record.column, record.type, std::move(record.stats)});
    });
    return found;
  });
}

}  // namespace statstore::catalog
