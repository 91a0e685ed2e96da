#include "catalog/analysis/scan_statistics.h"

#include <cmath>

#include "catalog/analysis/analyses.h"
#include "catalog/analysis/synopsis_reads.h"
#include "catalog/cache/aggregation.h"
#include "catalog/cache/shared_images.h"
#include "catalog/core/records.h"
#include "catalog/core/schema.h"
#include "catalog/state/bridge.h"
#include "stats/basic_stats.h"
#include "stats/merge.h"
#include "stats/partition_name.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::PartitionSummary;
using storage::TableRecord;
using stored::Source;

constexpr const char* kFromSpark = "Spark's statistics";
// The default of spark.sql.statistics.ndv.maxError.
constexpr double kSparkDistinctError = 0.05;
constexpr const char* kFromHive = "the table's column statistics";
constexpr const char* kStaleNote = ", written before the data last changed";

void ReadTableRows(const TableRecord& table, ScanStats& scan) {
  const Parameters& parameters = table.table.parameters;
  scan.rows = CurrentSize(parameters, table.provenance).rows;
  // A partitioned table's own zero is left over from its creation.
  if (table.partitioned() && scan.rows == 0) scan.rows = ReadCount(parameters, kSparkNumRows);
  if (!scan.rows) return;
  const bool by_spark =
      ReadCount(parameters, kSparkNumRows) == scan.rows &&
      (table.provenance.rows == Source::SPARK || ReadTrustedRows(parameters) != scan.rows);
  scan.rows_source = by_spark ? kFromSpark : "the table's numRows";
  if (table.provenance.rows == Source::STALE) {
    scan.rows_source += kStaleNote;
    scan.rows_complete = false;
  }
}

std::map<std::string, ScanStats::Column> ReadTableColumns(Connection& db, const TableRecord& table,
                                                          const std::vector<SparkField>& columns) {
  std::map<std::string, ScanStats::Column> found;
  for (auto& [name, stats] : SparkColumnFacts(table.table.parameters, table.provenance, columns)) {
    found[name] = {.stats = std::move(stats),
                   .source = kFromSpark,
                   .distinct_error = kSparkDistinctError,
                   .distinct_excludes_null = true};
  }
  storage::StatisticsSelection selection{
      .table_id = table.id, .columns = std::vector<std::string>(), .engine = kHiveEngine};
  for (const SparkField& column : columns) selection.columns->push_back(Lower(column.name));
  storage::ScanStatistics(db, selection, [&](storage::StatisticsRecord& record) {
    if (!found.contains(record.column) ||
        SourceOfColumn(table.provenance, record.column) != Source::SPARK) {
      found[record.column] = {.stats = std::move(record.stats), .source = kFromHive};
    }
  });
  for (auto& [name, column] : found) {
    const Source::type source = SourceOfColumn(table.provenance, name);
    if (source == Source::HIVE || (source == Source::SPARK && SparkTotalsAreCurrent(table))) {
      continue;
    }
    column.complete = false;
    column.source += kStaleNote;
  }
  return found;
}

bool Accepts(const PartitionPredicate& keep, const PartitionSummary& partition) {
  std::vector<std::optional<std::string>> values;
  for (std::string& value : PartitionValuesOf(partition.name)) {
    values.push_back(value == kDefaultPartition ? std::nullopt : std::optional(std::move(value)));
  }
  return keep(values);
}

// The share of the table that lies in the partitions read: by size if known, else by number.
double ShareOf(const std::vector<PartitionSummary>& read,
               const std::vector<PartitionSummary>& all) {
  if (const auto total = TotalSize(all).bytes; total > 0) {
    return static_cast<double>(*TotalSize(read).bytes) / static_cast<double>(*total);
  }
  return static_cast<double>(read.size()) / static_cast<double>(all.size());
}

int64_t ScaleRows(int64_t rows, double factor) {
  return std::llround(std::min(static_cast<double>(rows) * factor, 0x1p62));
}

// `scan` arrives with the table's own count, if it has one.
void ReadPartitionRows(const TableRecord& table, const std::vector<PartitionSummary>& read,
                       const std::vector<PartitionSummary>& all, ScanStats& scan) {
  const bool pruned = read.size() < all.size();
  if (scan.rows && !pruned && table.provenance.rows == Source::SPARK) return;
  std::optional<int64_t> sum = 0;
  size_t counted = 0;
  bool stale = false;
  for (const PartitionSummary& partition : read) {
    if (!partition.size.rows) continue;
    sum = AddCounts(sum, partition.size.rows);
    stale |= partition.rows_version <= table.provenance.stale_through_version;
    ++counted;
  }
  // With no partitions at all, the table's count is of files that the catalog does not track.
  if (all.empty() && scan.rows) return;
  if (counted == read.size()) {
    scan.rows = sum;
    scan.rows_complete = !stale;
    scan.rows_source =
        fmt::format("the counts of {} partitions{}", counted, stale ? kStaleNote : "");
  } else if (scan.rows) {
    // The table's count predates the latest change to its partitions unless it is Spark's newest.
    scan.rows_complete &= !pruned && table.provenance.rows == Source::SPARK;
    if (!pruned) return;
    scan.rows = ScaleRows(*scan.rows, ShareOf(read, all));
    scan.rows_source += ", apportioned to the partitions read";
  } else if (counted > 0) {
    scan.rows = ScaleRows(*sum, static_cast<double>(read.size()) / static_cast<double>(counted));
    scan.rows_complete = false;
    scan.rows_source =
        fmt::format("the counts of {} of {} partitions, scaled", counted, read.size());
  }
}

// Column statistics come from the partitions or from the table, never from both, as the two may
// describe different rows.
void ReadPartitionColumns(TableImage& image, const std::vector<SparkField>& columns,
                          const SlotSet& read, std::optional<int64_t> table_rows, ScanStats& scan) {
  const TableRecord& table = image.table();
  const bool pruned = scan.partitions_read < scan.partitions_total;
  AggregateStats aggregate = Aggregate(image, read, columns, kHiveEngine);
  auto table_level = ReadTableColumns(image.db(), table, columns);
  const bool spark_is_newer =
      SparkTotalsAreCurrent(table) && std::ranges::any_of(table_level, [&](const auto& entry) {
        return SourceOfColumn(table.provenance, entry.first) == Source::SPARK;
      });
  if (pruned && !table_rows) table_level.clear();
  if (!table_level.empty() && (aggregate.columns.empty() || (spark_is_newer && !pruned))) {
    scan.columns = std::move(table_level);
    if (pruned) {
      scan.whole_table_rows = table_rows;
      return;
    }
  }
  for (auto& [name, column] : aggregate.columns) {
    if (scan.columns.contains(name) && SourceOfColumn(table.provenance, name) == Source::SPARK) {
      continue;
    }
    const bool stale = column.oldest_version <= table.provenance.stale_through_version;
    scan.columns[name] = {
        .stats = std::move(column.stats),
        .complete = column.complete && !stale,
        .largest_partition_distinct = column.largest_distinct,
        .source = fmt::format("{} partitions' column statistics{}",
                              column.complete ? "the" : "some", stale ? kStaleNote : "")};
  }
}

using PartitionChoice = std::function<bool(const PartitionSummary&)>;

void ReadAnalyses(Connection& db, const TableRecord& table,
                  const std::vector<PartitionSummary>& read, bool with_synopsis, ScanStats& scan) {
  const std::vector<PartitionSummary> current = CurrentPartitions(db, table, read);
  scan.partitions_current = std::ssize(current);
  scan.exact = current.size() == read.size() && (!table.partitioned() || scan.partitions_total > 0);
  if (scan.exact) {
    scan.rows = TotalSize(current).rows;
    scan.rows_complete = true;
  }
  if (with_synopsis) scan.synopsis = MergeSynopses(db, table, current, read.size());
}

ScanStats ReadScan(Metastore& metastore, Connection& db, const TableRecord& record,
                   const std::vector<std::string>& columns, const PartitionChoice& choose,
                   bool with_synopsis) {
  std::vector<SparkField> wanted = DataColumns(record.table);
  std::erase_if(wanted, [&](const SparkField& column) {
    return std::ranges::find(columns, Lower(column.name)) == columns.end();
  });
  ScanStats scan;
  ReadTableRows(record, scan);
  if (!record.partitioned()) {
    scan.columns = ReadTableColumns(db, record, wanted);
    ReadAnalyses(db, record, {WholeTable(record)}, with_synopsis, scan);
    return scan;
  }

  std::vector<PartitionSummary> all;
  std::vector<PartitionSummary> read;
  ReadImage(metastore, db, record, [&](TableImage& image) {
    SlotSet slots;
    for (const Slot slot : image.AllByName()) {
      if (!choose(all.emplace_back(image.summary(slot)))) continue;
      read.push_back(all.back());
      slots.Add(slot);
    }
    scan.partitions_total = std::ssize(all);
    scan.partitions_read = std::ssize(read);
    ReadPartitionColumns(image, wanted, slots, scan.rows, scan);
  });
  ReadPartitionRows(record, read, all, scan);
  ReadAnalyses(db, record, read, with_synopsis, scan);
  const PartitionKeys& keys = record.table.partitionKeys;
  for (size_t position = 0; position < keys.size(); ++position) {
    KeyTally key(keys[position], position);
    for (const PartitionSummary& partition : read) key.Count(partition, 1);
    if (auto stats = key.Stats()) {
      scan.columns[keys[position].name] = {.stats = std::move(*stats),
                                           .source = "partition values",
                                           .distinct_error = 0,
                                           .distinct_excludes_null = true};
    }
  }
  return scan;
}

}  // namespace

ScanStats ReadScanStats(Metastore& metastore, const TableName& table,
                        const std::vector<std::string>& columns, const PartitionPredicate& keep) {
  return metastore.pool.Read([&](Connection& db) {
    return ReadScan(
        metastore, db, RequireTable(db, table), columns,
        [&](const PartitionSummary& partition) { return !keep || Accepts(keep, partition); },
        !keep);
  });
}

std::vector<std::string> VisitCurrentSynopses(Metastore& metastore, const TableName& table,
                                              const PartitionPredicate& keep,
                                              const std::function<void()>& restart,
                                              const std::function<void(Synopsis&)>& visit) {
  return metastore.pool.Read([&](Connection& db) {
    restart();
    const TableRecord record = RequireTable(db, table);
    std::vector<PartitionSummary> read = record.partitioned()
                                             ? storage::ListPartitionSummaries(db, record.id)
                                             : std::vector<PartitionSummary>{WholeTable(record)};
    const bool tracked = !read.empty();
    std::erase_if(read, [&](const PartitionSummary& one) {
      return record.partitioned() && !Accepts(keep, one);
    });
    const std::vector<PartitionSummary> current = CurrentPartitions(db, record, read);
    if (!tracked || current.size() < read.size() || !VisitSynopses(db, record, current, visit)) {
      throw Error(
          ErrorCode::kInvalidOperation,
          "cannot answer from statistics: those of {0}.{1} are missing or stale{2}; run: statstore "
          "analyze {0}.{1}",
          table.database, table.table,
          record.partitioned() && current.size() < read.size()
              ? fmt::format(" in {} of {} partitions", read.size() - current.size(), read.size())
              : "");
    }
    std::vector<std::string> names(current.size());
    std::ranges::transform(current, names.begin(), &PartitionSummary::name);
    return names;
  });
}

ScanStats DescribeScan(Metastore& metastore, const TableName& table,
                       const std::vector<std::string>& columns,
                       const std::vector<wire::PartitionTerm>& terms) {
  return metastore.pool.Read([&](Connection& db) {
    const TableRecord record = RequireTable(db, table);
    const auto names =
        terms.empty() ? std::vector<std::string>() : NamesMatching(db, record, terms);
    return ReadScan(
        metastore, db, record, columns,
        [&](const PartitionSummary& partition) {
          return terms.empty() || std::ranges::binary_search(names, partition.name);
        },
        true);
  });
}

}  // namespace statstore::catalog
