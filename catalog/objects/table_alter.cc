#include "catalog/objects/table_alter.h"

#include <span>

#include "catalog/cache/aggregation.h"
#include "catalog/objects/constraints.h"
#include "catalog/objects/databases.h"
#include "catalog/core/names.h"
#include "catalog/objects/size_rules.h"
#include "catalog/objects/partition_writes.h"
#include "catalog/core/schema.h"
#include "catalog/statistics/served_table.h"
#include "catalog/state/shares.h"
#include "catalog/objects/table_writes.h"
#include "stats/basic_stats.h"
#include "storage/statistics_rows.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::TableRecord;

constexpr size_t kCascadeBatch = 10'000;

// Iceberg tells a lost race from a failure by these very words.
void CheckExpectation(const Parameters& stored, const Parameters& changed,
                      const Parameters& context) {
  const auto key = FindParameter(context, kExpectedKey);
  const auto expected = FindParameter(context, kExpectedValue);
  if (!key || !expected) return;
  if (!changed.contains(std::string(*key))) {
    throw Error(ErrorCode::kFailed, "New value for expected key {} is not set", *key);
  }
  if (const auto actual = FindParameter(stored, std::string(*key)); actual != expected) {
    throw Error(ErrorCode::kFailed,
                "The table has been modified. The parameter value for key '{}' is '{}'. The "
                "expected was value was '{}'",
                *key, actual.value_or("null"), *expected);
  }
}

void CheckStructure(Connection& db, const TableRecord& old, const wire::Table& changed,
                    ColumnTypeCheck type_check) {
  const bool same_keys = std::ranges::equal(old.table.partitionKeys, changed.partitionKeys, {},
                                            &wire::FieldSchema::name, &wire::FieldSchema::name);
  if (!same_keys && (!IsView(old.table) || !storage::ListPartitionNames(db, old.id, 1).empty())) {
    throw Error(ErrorCode::kInvalidOperation, "partition keys can not be changed.");
  }
  // Iceberg finds columns by id, so their positions mean nothing.
  if (type_check == ColumnTypeCheck::kOn && !IsView(old.table) && !IsIceberg(changed)) {
    CheckCompatibleColumns(old.table.sd.cols, changed.sd.cols);
  }
}

// A managed table at its default place moves to the new name's; any other stays where it is.
void Rename(Connection& db, FileChanges& files, const TableRecord& old, TableRecord& record) {
  const TableName name = record.name();
  FileChanges::LockScope(db, name);
  const auto database = storage::FindDatabase(db, name, storage::RowLock::kShare);
  if (!database) {
    throw Error(ErrorCode::kInvalidOperation,
                "Unable to change partition or table. Database {} does not exist", name.database);
  }
  if (storage::FindTableVersion(db, name)) {
    throw Error(ErrorCode::kInvalidOperation, "new table {} already exists", name.ToString());
  }
  record.database_id = database->id;

  const auto from = LocationOf(old.table.sd);
  if (!from || !IsManaged(old.table) || !IsManaged(record.table) || IsIceberg(old.table) ||
      LocationOf(record.table.sd) != from) {
    return;
  }
  const wire::Database old_database =
      RequireDatabase(db, old.name(), storage::RowLock::kNone).database;
  const Location to = DefaultTableLocation(database->database, record.table);
  const std::string from_key = from->Key();
  if (from_key != DefaultTableLocation(old_database, old.table).Key() || from_key == to.Key()) {
    return;
  }
  files.Move(db, *from, to, {.table_id = old.id});
  record.table.sd.location = to.ToString();
  storage::RelocatePartitions(db, old.id, {from->ToString(), from_key}, {to.ToString(), to.Key()});
}

void CascadeColumns(Connection& db, const TableRecord& table) {
  const std::vector<std::string> names = storage::ListPartitionNames(db, table.id, std::nullopt);
  for (std::span rest(names); !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), kCascadeBatch));
    rest = rest.subspan(batch.size());
    auto partitions = storage::FindPartitions(db, table, {batch.begin(), batch.end()});
    OutdatedStatistics outdated;
    for (storage::PartitionRecord& record : partitions) {
      const auto old_columns = std::exchange(record.partition.sd.cols, table.table.sd.cols);
      outdated.Note(record, old_columns);
    }
    outdated.Delete(db, table.id);
    storage::UpdatePartitions(db, table.id, partitions);
  }
}

void ForgetColumns(Connection& db, TableRecord& record, const std::vector<std::string>& columns,
                   const std::optional<std::string>& engine) {
  if (columns.empty()) return;
  storage::DeleteStatistics(db, {.table_id = record.id, .columns = columns, .engine = engine});
  ClearColumnFlags(record.table.parameters, columns);
  for (const std::string& column : columns) {
    EraseSparkColumn(record.table.parameters, column);
    record.provenance.columns.erase(column);
    record.provenance.spark_written_at.erase(column);
  }
}

void SettleStatistics(Metastore& metastore, Connection& db, const TableRecord& old,
                      TableRecord& record, const Parameters& context, bool only_renamed) {
  wire::Table& table = record.table;
  const bool has_files = !IsView(table) && !record.partitioned();
  // Locking the table raised its version and changed nothing else.
  TableRecord committed = old;
  --committed.version;
  const auto served = ServeTable(metastore, db, committed);
  const Reconciliation result = SettleParameters(
      metastore.warehouse,
      {.stored = old.table.parameters,
       .served = served->parameters,
       .context = context,
       .directory = has_files && !IsIceberg(table) ? LocationOf(table.sd) : std::nullopt,
       .rule = has_files && !only_renamed ? RuleForAlteredTable(table.parameters, context)
                                          : SizeRule::kKeep,
       .bridge = IsBridged(metastore, table)},
      table.parameters, record.provenance);
  if (result.data_changed) record.provenance.stale_through_version = record.version;
  if (record.partitioned() && record.provenance.rows == stored::Source::SPARK &&
      (result.rows_written || result.spark_columns_written)) {
    ShareOutRows(db, record);
  }
  ForgetColumns(db, record, result.outdated_columns, kHiveEngine);
  ForgetColumns(db, record, ChangedColumns(DataColumns(old.table), DataColumns(table)),
                std::nullopt);
}

}  // namespace

void AlterTable(Metastore& metastore, const TableName& name, wire::Table changed,
                const Parameters& context, ColumnTypeCheck type_check) {
  const TableName new_name =
      NameTable(changed.dbName.empty() ? name.database : changed.dbName, changed.tableName,
                changed.catName.empty() ? name.catalog : changed.catName);
  ValidateName(new_name.table, "table");
  if (new_name.catalog != name.catalog) {
    throw Error(ErrorCode::kInvalidOperation, "Tables cannot be moved between catalogs");
  }
  changed.__set_catName(new_name.catalog);
  changed.dbName = new_name.database;
  changed.tableName = new_name.table;

  FileChanges::Transact(metastore, name, [&](Connection& db, FileChanges& files) {
    const TableRecord old = RequireLockedTable(db, name);
    TableRecord record = old;
    wire::Table& table = record.table;
    table = changed;
    if (table.tableType.empty()) table.tableType = old.table.tableType;
    NormalizeTable(table);
    table.createTime = old.table.createTime;
    if (table.sd.location.empty() && !IsView(table) && old.location_key) {
      table.sd.__set_location(old.table.sd.location);
    }
    CheckExpectation(old.table.parameters, table.parameters, context);
    CheckStructure(db, old, table, type_check);

    // A rename changes no file, so sizes and the accuracy flag hold as they are.
    const bool only_renamed = new_name != name && table.sd.location == old.table.sd.location;
    if (new_name != name) Rename(db, files, old, record);
    record.location_key = DataLocationKey(table);
    SettleStatistics(metastore, db, old, record, context, only_renamed);
    if (table.sd.cols != old.table.sd.cols) {
      AdaptConstraints(db, old, table);
      if (ParameterIsTrue(context, kCascadeKey)) CascadeColumns(db, record);
    }
    if (!std::ranges::equal(old.table.partitionKeys, table.partitionKeys, {},
                            &wire::FieldSchema::type, &wire::FieldSchema::type)) {
      RebuildPartitionIndex(db, record);
    }
    // Under another name, the table is no longer the one that an import made.
    if (table.dbName != old.table.dbName || table.tableName != old.table.tableName) {
      record.provenance.import_digest.clear();
    }
    // Any other alteration may come with new data, or change how the files are read.
    if (!only_renamed || table.sd.cols != old.table.sd.cols) {
      record.provenance.altered_version = record.version;
    }
    storage::UpdateTable(db, record, CurrentSize(table.parameters, record.provenance));
  });
}

}  // namespace statstore::catalog
