#include "catalog/analysis/analysis_writes.h"

#include <fmt/format.h>

#include <set>

#include "catalog/analysis/analyses.h"
#include "catalog/core/partition_selection.h"
#include "catalog/core/schema.h"
#include "stats/analyzed_column.h"
#include "stats/basic_stats.h"
#include "stats/synopsis.h"

namespace statstore::catalog {
namespace {

using Outcome = wire::AnalysisOutcome;
using storage::AnalysisRecord;
using storage::PartitionRecord;
using storage::TableRecord;

constexpr size_t kLongestDoubt = 16 << 10;

bool HasSizesOf(const Parameters& parameters, const wire::AnalysisResult& result) {
  return ReadCount(parameters, kNumFiles) == result.files &&
         ReadCount(parameters, kTotalSize) == result.bytes;
}

void RememberGroups(TableTransaction& change, const std::vector<std::vector<std::string>>& groups) {
  if (groups.empty()) return;
  std::string known(FindParameter(change.table().table.parameters, kGroupsParameter).value_or(""));
  for (const std::vector<std::string>& group : groups) {
    const std::string text = Lower(fmt::to_string(fmt::join(group, ",")));
    if (std::ranges::count(Split(known, ';'), text) == 0)
      known += (known.empty() ? "" : ";") + text;
  }
  change.SetParameter(kGroupsParameter, std::move(known));
}

// Gathers one batch's rows. An unpartitioned table is passed in the form of a partition.
class AnalysisWriter {
 public:
  AnalysisWriter(TableTransaction& change, int64_t planned_version,
                 const std::vector<PartitionRecord>& targets)
      : change_(change),
        table_(change.table()),
        planned_version_(planned_version),
        stored_(FindIntactAnalyses(change.db(), table_, {targets.begin(), targets.end()})) {
    for (const SparkField& column : DataColumns(table_.table)) {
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
    const bool unchanged = analyzed ? same_files : HasSizesOf(target.partition.parameters, result);
    if (result.outcome == Outcome::SCANNED) {
      const AnalysisRecord* earlier =
          result.partial && same_files && settled ? &found->second : nullptr;
      Store(target, result, earlier, {.settled = settled, .same_files = unchanged});
    } else if (same_files && settled) {
      renewed_.push_back(found->second);
      Record(target, found->second.analysis, std::nullopt, {.settled = true});
    } else if (result.outcome == Outcome::UNCHANGED) {
      change_.Apply(target, event::Listed{.same_files = true});
      return false;
    } else {
      event::Listed listed{.same_files = unchanged && settled};
      if (result.outcome == Outcome::LISTED) listed.listing = {result.files, result.bytes};
      change_.Apply(target, listed);
    }
    return settled;
  }

  void Save() {
    change_.RenewStatistics(renewed_);
    change_.PutStatistics(kHiveEngine, statistics_);
    change_.PutAnalyses(analyses_, synopses_);
  }

 private:
  // `earlier` is an analysis of the same files that the result adds to.
  void Store(PartitionRecord& target, const wire::AnalysisResult& result,
             const AnalysisRecord* earlier, event::Analyzed analyzed) {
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
    if (analysis.doubt.empty()) analysis.doubt = result.doubt;
    analysis.hive_may_differ |= result.hive_may_differ;
    std::set<std::string> seen;
    for (const wire::AnalyzedColumn& column : result.columns) {
      const std::string name = Lower(column.name);
      const ColumnStats stats = StatsOfAnalyzed(column, result.rows);
      if (const auto kind = kinds_.find(name); kind == kinds_.end() || kind->second != stats.kind) {
        if (!analyzed.settled) continue;  // The column was dropped or changed during the scan.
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
           analyzed);
  }

  // Makes the analysis the target's newest statistics.
  void Record(PartitionRecord& target, const stored::Analysis& analysis,
              std::optional<std::string_view> synopsis, event::Analyzed analyzed) {
    analyzed.analysis = &analysis;
    change_.Apply(target, analyzed);
    if (!analyzed.settled) return;
    analyses_.push_back({target.id, table_.version, analysis});
    synopses_.push_back(synopsis);
  }

  TableTransaction& change_;
  const TableRecord& table_;
  const int64_t planned_version_;
  const storage::Analyses stored_;
  std::map<std::string, std::optional<ValueKind>> kinds_;
  std::vector<storage::StatisticsRecord> statistics_;
  std::vector<AnalysisRecord> renewed_;
  std::vector<AnalysisRecord> analyses_;
  std::vector<std::optional<std::string_view>> synopses_;
};

void StoreBatch(TableTransaction& change, int64_t planned_version,
                std::span<const wire::AnalysisResult> results,
                std::vector<std::string>& inaccurate) {
  std::map<std::string, const wire::AnalysisResult*> pending;
  PartitionQuery query{.names = std::vector<std::string>()};
  for (const wire::AnalysisResult& result : results)
    pending[query.names->emplace_back(result.name)] = &result;
  std::vector<PartitionRecord> targets;
  if (change.table().partitioned()) {
    targets = SelectPartitions(change.metastore(), change.db(), change.table(), query);
  } else if (pending.contains("")) {
    targets.push_back(WholeTable(change.table()));
  }
  AnalysisWriter writer(change, planned_version, targets);
  for (PartitionRecord& target : targets) {
    const auto result = pending.find(target.name);
    if (result != pending.end() && writer.Add(target, *result->second)) pending.erase(result);
  }
  for (const auto& [target, result] : pending) inaccurate.push_back(target);
  writer.Save();
  change.UpdateStates(targets);
}

}  // namespace

void CheckSizes(const wire::AnalysisResult& result) {
  if (std::min({result.files, result.bytes, result.rows, result.raw_bytes}) < 0 ||
      result.synopsis.size() > Synopsis::kMaxBytes || result.doubt.size() > kLongestDoubt) {
    throw Error(ErrorCode::kInvalidInput, "the result for '{}' is malformed", result.name);
  }
}

std::vector<std::string> StoreResults(TableTransaction& change,
                                      const storage::TableVersion& planned,
                                      const std::vector<std::vector<std::string>>& groups,
                                      const ResultBatches& next) {
  if (change.table().id != planned.id) {
    throw Error(ErrorCode::kNotFound, "{} was replaced while it was analyzed",
                change.table().name().ToString());
  }
  std::vector<std::string> inaccurate;
  for (auto batch = next(); !batch.empty(); batch = next())
    StoreBatch(change, planned.version, batch, inaccurate);
  RememberGroups(change, groups);
  std::ranges::sort(inaccurate);
  return inaccurate;
}

wire::PublishResponse PublishAnalysis(Metastore& metastore, const TableName& name,
                                      const wire::PublishRequest& request) {
  wire::PublishResponse response;
  TableTransaction::Run(metastore, name, [&](TableTransaction& change) {
    std::span rest(request.results);
    response.inaccurate = StoreResults(change, {request.table_id, request.table_version},
                                       request.groups, [&] { return std::exchange(rest, {}); });
  });
  return response;
}

}  // namespace statstore::catalog
