#include "catalog/analysis_writes.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "catalog/aggregation.h"
#include "catalog/analyses.h"
#include "catalog/partition_reads.h"
#include "catalog/schema.h"
#include "catalog/serving.h"
#include "common/calendar.h"
#include "stats/basic_stats.h"
#include "stats/hive_hll.h"
#include "stats/kll_sketch.h"
#include "stats/synopsis.h"

namespace statstore::catalog {
namespace {

using Outcome = wire::AnalysisOutcome;
using storage::AnalysisRecord;
using storage::Connection;
using storage::PartitionRecord;
using storage::TableRecord;
using stored::Source;

template <typename T>
std::optional<T> IfSet(bool is_set, const T& value) {
  return is_set ? std::optional(value) : std::nullopt;
}

ColumnStats StatsOfAnalyzed(const wire::AnalyzedColumn& column, int64_t rows) {
  const auto kind = KindOfType(column.type);
  const auto& set = column.__isset;
  const auto bound = [&](bool is_set, const std::string& text) -> std::optional<Bound> {
    if (!is_set || !kind || !IsOrdered(*kind)) return std::nullopt;
    const bool is_time = kind == ValueKind::kDate || kind == ValueKind::kTimestamp;
    return ParseBound(text, is_time ? ValueKind::kInteger : *kind);
  };
  ColumnStats stats{.kind = kind.value_or(ValueKind::kString),
                    .low = bound(set.low, column.low),
                    .high = bound(set.high, column.high),
                    .nulls = column.nulls,
                    .distinct = IfSet(set.distinct, column.distinct),
                    .trues = IfSet(set.trues, column.trues),
                    .falses = IfSet(set.falses, column.falses),
                    .max_length = IfSet(set.max_length, column.max_length),
                    .average_length = IfSet(set.average_length, column.average_length),
                    .ndv_sketch = column.ndv_sketch,
                    .kll_sketch = column.kll_sketch,
                    .fine_ndv_sketch = column.fine_ndv_sketch,
                    .analyzed_at = NowSeconds()};
  const bool well_formed =
      kind && stats.low.has_value() == set.low && stats.high.has_value() == set.high &&
      std::min({column.nulls, column.distinct, column.trues, column.falses, column.max_length}) >=
          0 &&
      column.average_length >= 0 && std::isfinite(column.average_length) &&
      (stats.ndv_sketch.empty() || HiveHll::Parse(stats.ndv_sketch)) &&
      (stats.kll_sketch.empty() || KllSketch::Parse(stats.kll_sketch));
  if (const auto fault = well_formed ? FindContradiction(stats, rows) : "they are malformed") {
    throw Error(ErrorCode::kInvalidInput, "cannot store the statistics of {}: {}", column.name,
                *fault);
  }
  return stats;
}

bool HasSizesOf(const Parameters& parameters, const wire::AnalysisResult& result) {
  return ReadCount(parameters, kNumFiles) == result.files &&
         ReadCount(parameters, kTotalSize) == result.bytes;
}

void RememberGroups(Parameters& parameters, const std::vector<std::vector<std::string>>& groups) {
  for (const std::vector<std::string>& group : groups) {
    const std::string text = Lower(fmt::to_string(fmt::join(group, ",")));
    std::string& known = parameters[kGroupsParameter];
    if (std::ranges::count(Split(known, ';'), text) == 0) {
      known += (known.empty() ? "" : ";") + text;
    }
  }
}

// Gathers one call's rows. An unpartitioned table is passed in the form of a partition.
class AnalysisWriter {
 public:
  AnalysisWriter(Connection& db, TableRecord& table, int64_t planned_version,
                 const std::vector<PartitionRecord>& targets)
      : table_(table),
        planned_version_(planned_version),
        stored_(FindIntactAnalyses(db, table, {targets.begin(), targets.end()})) {
    for (const SparkField& column : DataColumns(table.table)) {
      kinds_[Lower(column.name)] = KindOfType(column.type);
    }
  }

  // Returns false if the result could not be marked accurate.
  bool Add(PartitionRecord& target, const wire::AnalysisResult& result) {
    if (std::min({result.files, result.bytes, result.rows, result.raw_bytes}) < 0 ||
        result.synopsis.size() > Synopsis::kMaxBytes) {
      throw Error(ErrorCode::kInvalidInput, "the result for '{}' is malformed", result.name);
    }
    const auto found = stored_.find(target.id);
    const bool analyzed = found != stored_.end();
    const bool current = analyzed && IsUntouchedSince(table_, target, found->second.version);
    const bool same_files = analyzed && found->second.analysis.files_digest == result.digests.files;
    // Another run that found the same files is no change.
    const bool settled = !result.unsettled && (IsUntouchedSince(table_, target, planned_version_) ||
                                               (current && same_files));
    Parameters& parameters = target.partition.parameters;
    const bool unchanged = analyzed ? same_files : HasSizesOf(parameters, result);

    if (result.outcome == Outcome::SCANNED) {
      const bool flags_hold = unchanged && ReadCount(parameters, kNumRows) == result.rows &&
                              HasSizesOf(parameters, result) && Accuracy::Read(parameters).basic;
      if (!flags_hold) parameters.erase(kAccuracyParameter);
      Store(target, result, result.partial && same_files && settled ? &found->second : nullptr,
            settled);
    } else if (same_files && settled) {
      parameters.erase(kAccuracyParameter);
      renewed_.push_back(found->second);
      Record(target, found->second.analysis, std::nullopt, true);
    } else if (result.outcome == Outcome::UNCHANGED) {
      return false;
    } else {
      NoteListing(target, result, unchanged && settled);
    }
    target.size = CurrentSize(parameters, target.provenance);
    return settled;
  }

  void Save(Connection& db) {
    storage::RenewStatistics(db, table_.id, renewed_, table_.version);
    if (!statistics_.empty()) storage::PutStatistics(db, table_.id, kHiveEngine, statistics_);
    storage::PutAnalyses(db, table_.id, analyses_, synopses_);
  }

 private:
  // The old row count and column statistics stay, as the best there are.
  static void NoteListing(PartitionRecord& target, const wire::AnalysisResult& result,
                          bool unchanged) {
    Parameters& parameters = target.partition.parameters;
    if (!unchanged) parameters.erase(kAccuracyParameter);
    if (result.outcome != Outcome::LISTED) return;
    parameters[kNumFiles] = std::to_string(result.files);
    parameters[kTotalSize] = std::to_string(result.bytes);
    target.provenance.measured_bytes = 0;
  }

  // `earlier` is an analysis of the same files that the result adds to.
  void Store(PartitionRecord& target, const wire::AnalysisResult& result,
             const AnalysisRecord* earlier, bool settled) {
    stored::Analysis analysis;
    if (earlier != nullptr) {
      analysis = earlier->analysis;
      renewed_.push_back(*earlier);
    } else {
      analysis.files_digest = result.digests.files;
      analysis.columns_digest = result.digests.columns;
    }
    const bool keeps_synopsis =
        earlier != nullptr && (result.columns.empty() || !analysis.synopsis_digest.empty());
    if (!keeps_synopsis) analysis.synopsis_digest = result.digests.synopsis;
    analysis.files = result.files;
    analysis.bytes = result.bytes;
    analysis.rows = result.rows;
    analysis.raw_bytes = result.raw_bytes;
    std::set<std::string> seen;
    for (const wire::AnalyzedColumn& column : result.columns) {
      const std::string name = Lower(column.name);
      const ColumnStats stats = StatsOfAnalyzed(column, result.rows);
      if (const auto kind = kinds_.find(name); kind == kinds_.end() || kind->second != stats.kind) {
        if (!settled) continue;  // The column was dropped or changed during the scan.
        throw Error(ErrorCode::kInvalidInput, "the table has no column {} of type {}", name,
                    column.type);
      }
      if (!seen.insert(name).second) {
        throw Error(ErrorCode::kInvalidInput, "the column {} is listed twice", name);
      }
      analysis.columns[name] = column.answerable;
      statistics_.push_back(
          {target.id, name, Lower(column.type), stats, result.rows, table_.version});
    }
    Record(target, analysis,
           keeps_synopsis ? std::nullopt : std::optional<std::string_view>(result.synopsis),
           settled);
  }

  // Makes the analysis the target's newest statistics.
  void Record(PartitionRecord& target, const stored::Analysis& analysis,
              std::optional<std::string_view> synopsis, bool settled) {
    Parameters& parameters = target.partition.parameters;
    parameters[kNumFiles] = std::to_string(analysis.files);
    parameters[kTotalSize] = std::to_string(analysis.bytes);
    parameters[kNumRows] = std::to_string(analysis.rows);
    parameters[kRawDataSize] = std::to_string(analysis.raw_bytes);
    target.share_of_rows.reset();
    target.provenance.measured_bytes = 0;
    target.provenance.bytes_without_rows = analysis.rows == 0 ? analysis.bytes : 0;
    Accuracy accuracy = Accuracy::Read(parameters);
    accuracy.basic = true;
    for (stored::Provenance* provenance : {&target.provenance, &table_.provenance}) {
      provenance->rows = Source::HIVE;
      for (const auto& [name, answerable] : analysis.columns) provenance->columns.erase(name);
    }
    for (const auto& [name, answerable] : analysis.columns) {
      accuracy.columns.erase(name);
      if (answerable) accuracy.columns.insert(name);
    }
    (settled ? accuracy : Accuracy()).Write(parameters);
    ClearContradictedAccuracy(parameters);
    if (!settled) return;
    target.rows_version = table_.version;
    analyses_.push_back({target.id, table_.version, analysis});
    synopses_.push_back(synopsis);
  }

  TableRecord& table_;
  const int64_t planned_version_;
  const storage::Analyses stored_;
  std::map<std::string, std::optional<ValueKind>> kinds_;
  std::vector<storage::StatisticsRecord> statistics_;
  std::vector<AnalysisRecord> renewed_;
  std::vector<AnalysisRecord> analyses_;
  std::vector<std::optional<std::string_view>> synopses_;
};

}  // namespace

wire::PublishResponse PublishAnalysis(Metastore& metastore, const TableName& name,
                                      const wire::PublishRequest& request) {
  return metastore.pool.Write([&](Connection& db) {
    TableRecord table = RequireLockedTable(db, name);
    if (table.id != request.table_id) {
      throw Error(ErrorCode::kNotFound, "{} was replaced while it was analyzed", name.ToString());
    }
    std::map<std::string, const wire::AnalysisResult*> pending;
    PartitionQuery query{.names = std::vector<std::string>()};
    for (const wire::AnalysisResult& result : request.results) {
      pending[query.names->emplace_back(result.name)] = &result;
    }
    std::vector<PartitionRecord> targets;
    if (table.partitioned()) {
      targets = SelectPartitions(metastore, db, table, query);
    } else if (pending.contains("")) {
      PartitionRecord& whole = targets.emplace_back(WholeTable(table));
      whole.partition.parameters = table.table.parameters;
      whole.provenance = table.provenance;
    }

    wire::PublishResponse response;
    AnalysisWriter writer(db, table, request.table_version, targets);
    for (PartitionRecord& target : targets) {
      const auto result = pending.find(target.name);
      if (result != pending.end() && writer.Add(target, *result->second)) pending.erase(result);
    }
    for (const auto& [target, result] : pending) response.inaccurate.push_back(target);
    writer.Save(db);
    if (table.partitioned()) {
      storage::UpdatePartitions(db, table.id, targets);
    } else if (!targets.empty()) {
      table.table.parameters = targets[0].partition.parameters;
      table.provenance = targets[0].provenance;
    }
    RememberGroups(table.table.parameters, request.groups);
    SaveTable(db, table);
    return response;
  });
}

}  // namespace statstore::catalog
