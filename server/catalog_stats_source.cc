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

void DescribeStats(const ScanStats::Column& found, wire::ColumnDescription& column) {
  const ColumnStats& stats = found.stats;
  column.__set_source(found.source);
  column.complete = found.complete;
  if (stats.low) column.__set_low(FormatBound(*stats.low, stats.kind));
  if (stats.high) column.__set_high(FormatBound(*stats.high, stats.kind));
  if (stats.nulls) column.__set_nulls(*stats.nulls);
  if (stats.distinct) column.__set_distinct(*stats.distinct);
  if (stats.trues) column.__set_trues(*stats.trues);
  if (stats.falses) column.__set_falses(*stats.falses);
  if (stats.max_length) column.__set_max_length(*stats.max_length);
  if (stats.average_length) column.__set_average_length(*stats.average_length);
  if (stats.analyzed_at) column.__set_analyzed_at(*stats.analyzed_at);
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

wire::TableDescription DescribeTable(catalog::Metastore& metastore, const TableName& name) {
  const auto table = catalog::GetTable(metastore, name);
  const std::vector<SparkField> fields = catalog::AllColumns(*table);
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const SparkField& field : fields) names.push_back(Lower(field.name));
  const ScanStats scan = catalog::ReadScanStats(metastore, name, names, {});

  wire::TableDescription description;
  description.database = name.database;
  description.table = name.table;
  description.table_type = table->tableType;
  if (scan.rows) {
    description.__set_rows(*scan.rows);
    description.__set_rows_source(scan.rows_source);
  }
  if (!table->partitionKeys.empty()) description.__set_partitions(scan.partitions_total);
  for (size_t i = 0; i < fields.size(); ++i) {
    wire::ColumnDescription& column = description.columns.emplace_back();
    column.name = names[i];
    column.type = fields[i].type;
    column.partition_key = i + table->partitionKeys.size() >= fields.size();
    if (const auto found = scan.columns.find(names[i]); found != scan.columns.end()) {
      DescribeStats(found->second, column);
    }
  }
  return description;
}

}  // namespace statstore::server
