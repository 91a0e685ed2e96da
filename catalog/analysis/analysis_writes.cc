#include "catalog/analysis/analysis_writes.h"

#include <fmt/format.h>

#include <set>

#include "catalog/cache/aggregation.h"
#include "catalog/analysis/analyses.h"
#include "catalog/core/partition_selection.h"
#include "catalog/core/schema.h"
#include "catalog/statistics/served_table.h"
#include "stats/analyzed_column.h"
#include "stats/basic_stats.h"
#include "stats/synopsis.h"

namespace statstore::catalog {
namespace {

using Outcome = wire::AnalysisOutcome;
using storage::AnalysisRecord;
using storage::Connection;
using storage::PartitionRecord;
using storage::TableRecord;
using stored::Source;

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
    CheckSizes(result);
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

void CheckSizes(const wire::AnalysisResult& result) {
  if (std::min({result.files, result.bytes, result.rows, result.raw_bytes}) < 0 ||
      result.synopsis.size() > Synopsis::kMaxBytes) {
    throw Error(ErrorCode::kInvalidInput, "the result for '{}' is malformed", result.name);
  }
}

ResultStore::ResultStore(const Metastore& metastore, Connection& db, const TableName& name,
                         const storage::TableVersion& planned)
    : metastore_(metastore),
      db_(db),
      table_(RequireLockedTable(db, name)),
      planned_version_(planned.version) {
  if (table_.id != planned.id) {
    throw Error(ErrorCode::kNotFound, "{} was replaced while it was analyzed", name.ToString());
  }
}

void ResultStore::Add(const std::vector<wire::AnalysisResult>& results) {
  std::map<std::string, const wire::AnalysisResult*> pending;
  PartitionQuery query{.names = std::vector<std::string>()};
  for (const wire::AnalysisResult& result : results) {
    pending[query.names->emplace_back(result.name)] = &result;
  }
  std::vector<PartitionRecord> targets;
  if (table_.partitioned()) {
    targets = SelectPartitions(metastore_, db_, table_, query);
  } else if (pending.contains("")) {
    targets.push_back(WholeTable(table_));
  }

  AnalysisWriter writer(db_, table_, planned_version_, targets);
  for (PartitionRecord& target : targets) {
    const auto result = pending.find(target.name);
    if (result != pending.end() && writer.Add(target, *result->second)) pending.erase(result);
  }
  for (const auto& [target, result] : pending) inaccurate_.push_back(target);
  writer.Save(db_);
  if (table_.partitioned()) {
    storage::UpdatePartitions(db_, table_.id, targets);
  } else if (!targets.empty()) {
    table_.table.parameters = targets[0].partition.parameters;
    table_.provenance = targets[0].provenance;
  }
}

std::vector<std::string> ResultStore::Finish(
    const std::vector<std::vector<std::string>>& groups) && {
  RememberGroups(table_.table.parameters, groups);
  SaveTable(db_, table_);
  std::ranges::sort(inaccurate_);
  return std::move(inaccurate_);
}

wire::PublishResponse PublishAnalysis(Metastore& metastore, const TableName& name,
                                      const wire::PublishRequest& request) {
  return metastore.pool.Write([&](Connection& db) {
    ResultStore store(metastore, db, name, {request.table_id, request.table_version});
    store.Add(request.results);
    wire::PublishResponse response;
    response.inaccurate = std::move(store).Finish(request.groups);
    return response;
  });
}

}  // namespace statstore::catalog
