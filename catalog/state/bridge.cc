#include "catalog/state/bridge.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/state/receipt.h"
#include "stats/basic_stats.h"

namespace statstore::catalog {
namespace {

using stored::Source;

// Spark cannot take a row count without a size.
int64_t SizeForSpark(const Parameters& parameters, const HiveFacts& hive,
                     const std::vector<SparkField>& columns) {
  if (hive.size.bytes > 0) return *hive.size.bytes;
  if (const auto raw = ReadCount(parameters, kRawDataSize); raw > 0) return *raw;
  double row_width = 8;
  for (const SparkField& column : columns) {
    row_width += static_cast<double>(SparkDefaultWidth(column.type));
  }
  return static_cast<int64_t>(std::min(static_cast<double>(*hive.size.rows) * row_width, 0x1p62));
}

void TranslateRows(Parameters& parameters, Source::type source, const HiveFacts& hive,
                   const std::vector<SparkField>& columns, Receipt& receipt) {
  if (const auto rows = ReadCount(parameters, kSparkNumRows); source == Source::SPARK && rows) {
    parameters[kNumRows] = std::to_string(*rows);
    receipt.Add(kHiveRowsFact, HiveRowsText(parameters));
    // Sizes in Hive's form describe the files, but rawDataSize came with the older count.
    parameters.erase(kRawDataSize);
  } else if (source == Source::HIVE && hive.size.rows > 0) {
    parameters[kSparkNumRows] = std::to_string(*hive.size.rows);
    parameters[kSparkTotalSize] = std::to_string(SizeForSpark(parameters, hive, columns));
    receipt.Add(kSparkRowsFact, SparkRowsText(parameters));
  } else if (source == Source::HIVE && hive.size.rows == 0 && parameters.contains(kSparkNumRows)) {
    // Spark's count is outdated. Zero is not passed on: it is mostly left over from creation, and
    // Spark would broadcast the table on the strength of it.
    EraseSparkStats(parameters);
  }
}

}  // namespace

Parameters Translate(Parameters parameters, const stored::Provenance& provenance,
                     const HiveFacts& hive, const std::vector<SparkField>& columns) {
  Receipt receipt;
  TranslateRows(parameters, provenance.rows, hive, columns, receipt);
  // Spark fails on any statistics that come without a size.
  if (!parameters.contains(kSparkTotalSize)) EraseSparkStats(parameters);

  auto own = SparkColumnStats::ReadAll(parameters);
  const auto rows = ReadCount(parameters, kSparkNumRows);
  const bool rows_current = rows && provenance.rows != Source::STALE;
  const bool may_clear_flags = receipt.Lists(kHiveRowsFact) || !provenance.columns.empty();
  Accuracy accuracy = may_clear_flags ? Accuracy::Read(parameters) : Accuracy();
  bool flags_cleared = receipt.Lists(kHiveRowsFact) && std::exchange(accuracy.basic, false);
  for (const SparkField& column : columns) {
    if (hive.columns.empty() && !may_clear_flags) break;
    const std::string name = Lower(column.name);
    const Source::type source = SourceOfColumn(provenance, name);
    if (source == Source::SPARK) flags_cleared |= accuracy.columns.erase(name) > 0;
    const auto stats = hive.columns.find(name);
    if (source != Source::HIVE || !rows_current || stats == hive.columns.end() ||
        stats->second.kind != KindOfType(column.type) || FindContradiction(stats->second, rows)) {
      continue;
    }
    const SparkColumnStats translated = SparkColumnStats::Format(column, stats->second);
    own[name].EraseFrom(parameters);
    translated.AddTo(parameters);
    receipt.Add(ColumnFact(name), translated.Canonical());
  }
  if (flags_cleared) accuracy.Write(parameters);
  const bool any_stale = std::ranges::any_of(own, [&](const auto& column) {
    return !column.second.fields.empty() &&
           SourceOfColumn(provenance, column.first) == Source::STALE;
  });
  if (any_stale || (rows && provenance.rows == Source::STALE)) receipt.Add(kStaleFact, "");
  if (parameters.contains(kSparkTotalSize)) receipt.AddTo(parameters);
  return parameters;
}

std::map<std::string, ColumnStats> SparkColumnFacts(const Parameters& parameters,
                                                    const stored::Provenance& provenance,
                                                    const std::vector<SparkField>& columns) {
  const auto stored = SparkColumnStats::ReadAll(parameters);
  const auto rows = ReadCount(parameters, kSparkNumRows);
  std::map<std::string, ColumnStats> facts;
  for (const SparkField& column : columns) {
    const std::string name = Lower(column.name);
    const auto found = stored.find(name);
    const auto kind = KindOfType(column.type);
    if (found == stored.end() || !kind) continue;
    ColumnStats stats = found->second.Parse(*kind, rows);
    if (const auto time = provenance.spark_written_at.find(name);
        time != provenance.spark_written_at.end()) {
      stats.analyzed_at = time->second;
    }
    if (!FindContradiction(stats, rows)) facts.emplace(name, std::move(stats));
  }
  return facts;
}

void EraseSparkColumn(Parameters& parameters, const std::string& column) {
  SparkColumnStats::ReadAll(parameters)[column].EraseFrom(parameters);
}

void EraseSparkStats(Parameters& parameters) {
  std::erase_if(parameters,
                [](const auto& entry) { return entry.first.starts_with(kSparkStatsPrefix); });
}

}  // namespace statstore::catalog
