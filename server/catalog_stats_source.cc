#include "server/catalog_stats_source.h"

#include "catalog/constraints.h"
#include "catalog/naming.h"
#include "catalog/scan_statistics.h"
#include "catalog/schema.h"
#include "catalog/table_reads.h"

namespace statstore::server {
namespace {

void AddConstraint(const storage::ConstraintRecord& record, estimator::TableSchema& schema) {
  using Kind = stored::ConstraintKind;
  const stored::Constraint& constraint = record.constraint;
  if (constraint.kind == Kind::PRIMARY_KEY || constraint.kind == Kind::UNIQUE) {
    schema.declared_keys.push_back(
        {constraint.columns, constraint.kind == Kind::PRIMARY_KEY, constraint.rely});
  }
  if (constraint.kind == Kind::FOREIGN_KEY) {
    schema.foreign_keys.push_back({constraint.columns, record.parent.database, record.parent.table,
                                   constraint.parent_columns, constraint.rely});
  }
  if (constraint.kind == Kind::PRIMARY_KEY || constraint.kind == Kind::NOT_NULL) {
    for (estimator::TableSchema::Column& column : schema.columns) {
      column.not_null |= std::ranges::count(constraint.columns, column.name) > 0;
    }
  }
}

}  // namespace

std::optional<estimator::TableSchema> CatalogStatsSource::FindTable(const std::string& database,
                                                                    const std::string& name) {
  const TableName table_name = catalog::NameTable(database, name, catalog_);
  const auto table = catalog::FindTable(metastore_, table_name);
  if (!table) return std::nullopt;
  estimator::TableSchema schema{.database = table_name.database,
                                .name = table_name.table,
                                .partition_key_count = table->partitionKeys.size()};
  for (const SparkField& column : catalog::AllColumns(*table)) {
    schema.columns.push_back({Lower(column.name), column.type});
  }
  if (catalog::IsView(*table)) {
    if (ParameterIsTrue(table->parameters, "presto_view")) {
      throw Error(ErrorCode::kUnsupported, "{} is a Trino view, whose text only Trino can read",
                  table_name.ToString());
    }
    schema.view_sql =
        table->viewExpandedText.empty() ? table->viewOriginalText : table->viewExpandedText;
  }
  for (const auto& record : catalog::GetConstraints(metastore_, table_name)) {
    AddConstraint(record, schema);
  }
  return schema;
}

ScanStats CatalogStatsSource::ReadStats(const estimator::TableSchema& table,
                                        const std::vector<std::string>& columns,
                                        const PartitionPredicate& keep) {
  return catalog::ReadScanStats(
      metastore_, catalog::NameTable(table.database, table.name, catalog_), columns, keep);
}

}  // namespace statstore::server
