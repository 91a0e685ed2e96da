#include "catalog/analysis/runs.h"

#include <fmt/format.h>

#include <set>
#include <span>

#include "catalog/analysis/analysis_writes.h"
#include "catalog/analysis/part_merge.h"
#include "stats/analyzed_column.h"
#include "storage/definition.h"
#include "storage/run_rows.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::PartRecord;

constexpr std::chrono::seconds kDefaultRunLifetime = std::chrono::days(1);
constexpr std::chrono::seconds kLongestRunLifetime = std::chrono::days(7);
constexpr size_t kLongestTaskKey = 256;
// A commit holds about this much of its parts in memory, however many there are.
constexpr int64_t kPartBytesPerBatch = 32 << 20;
constexpr size_t kTargetsPerBatch = 4'096;

[[noreturn]] void ThrowNoSuchRun(int64_t run) {
  throw Error(ErrorCode::kNotFound,
              "there is no run {}: its commit has begun, it was aborted, it expired, or its table "
              "was dropped",
              run);
}

storage::RunRecord RequireLockedRun(Connection& db, int64_t id) {
  auto run = storage::LockRun(db, id);
  if (!run) ThrowNoSuchRun(id);
  return std::move(*run);
}

void VisitParts(Connection& db, std::span<const PartRecord> parts,
                const std::function<void(wire::AnalysisResult&)>& visit) {
  for (auto next = parts.begin(); next != parts.end();) {
    std::vector<int64_t> ids;
    for (int64_t bytes = 0; next != parts.end() && bytes < kPartBytesPerBatch; ++next) {
      ids.push_back(next->id);
      bytes += next->definition_size;
    }
    for (const std::string& definition : storage::ReadParts(db, ids)) {
      wire::AnalysisResult part;
      storage::DecodeDefinition(definition, part);
      visit(part);
    }
  }
}

std::string Some(const std::vector<std::string>& names) {
  return fmt::format("'{}'{}", names.front(),
                     names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
}

// Commits one run in two steps, so that no table is locked while parts are merged.
class RunCommitter {
 public:
  RunCommitter(Connection& db, const wire::RunCommit& commit) : db_(db), commit_(commit) {
    const storage::RunRecord run = RequireLockedRun(db, commit.run);
    if (run.table_id != commit.table_id) {
      throw Error(ErrorCode::kNotFound, "the table of run {} was replaced while it was analyzed",
                  commit.run);
    }
    storage::DecodeDefinition(run.definition, opened_);
    FindMissingTasks();
    MatchTargets();
    if (opened_.reliable && !outcome_.incomplete.empty()) {
      throw Error(
          ErrorCode::kInvalidInput,
          "run {} is reliable, but {} is no partition, or its tasks do not cover exactly its files",
          commit.run, Some(outcome_.incomplete));
    }
  }

  TableName table() const { return {{opened_.catalog, opened_.database}, opened_.table}; }
  int64_t table_id() const { return commit_.table_id; }
  const wire::RunOutcome& outcome() const { return outcome_; }

  // Leaves each target with one part.
  void Merge() {
    for (auto& [name, target] : targets_) {
      if (target.parts.size() < 2) continue;
      PartMerger merger(target.rows);
      VisitParts(db_, target.parts, [&](const wire::AnalysisResult& part) { merger.Add(part); });
      const std::string merged = storage::EncodeDefinition(std::move(merger).Finish());
      target.parts.resize(1);
      target.parts[0].definition_size = std::ssize(merged);
      storage::RewritePart(db_, target.parts[0].id, merged);
    }
  }

  void Store(Metastore& metastore) {
    if (!targets_.empty()) {
      TableTransaction::Run(metastore, db_, table(), [&](TableTransaction& change) {
        auto next = targets_.cbegin();
        std::vector<wire::AnalysisResult> batch;
        outcome_.inaccurate =
            StoreResults(change, {commit_.table_id, commit_.table_version}, opened_.groups,
                         [&] { return std::span(batch = ReadBatch(next)); });
      });
    }
    storage::DeleteRun(db_, commit_.run);
  }

 private:
  struct Target {
    const wire::AnalysisResult* listed = nullptr;
    std::vector<PartRecord> parts;
    int64_t rows = 0;
    int64_t bytes = 0;
  };
  using Targets = std::map<std::string, Target>;

  void FindMissingTasks() {
    const std::vector<std::string> published = storage::ListTasks(db_, commit_.run);
    for (const std::string& task : commit_.tasks) {
      if (!std::ranges::binary_search(published, task)) outcome_.missing_tasks.push_back(task);
    }
    if (opened_.reliable && !outcome_.missing_tasks.empty()) {
      throw Error(ErrorCode::kInvalidInput, "run {} is reliable, but lacks the task {}",
                  commit_.run, Some(outcome_.missing_tasks));
    }
  }

  void MatchTargets() {
    for (const wire::AnalysisResult& listed : commit_.targets) {
      if (std::exchange(targets_[listed.name].listed, &listed) != nullptr) {
        throw Error(ErrorCode::kInvalidInput, "the target '{}' is listed twice", listed.name);
      }
    }
    for (PartRecord& part : storage::ListParts(db_, commit_.run)) {
      Target& target = targets_[part.target];
      target.rows = AddCounts(target.rows, part.rows).value();
      target.bytes = AddCounts(target.bytes, part.bytes).value();
      target.parts.push_back(std::move(part));
    }
    std::erase_if(targets_, [&](const auto& entry) {
      const auto& [name, target] = entry;
      const bool whole = target.listed != nullptr &&
                         (target.listed->outcome == wire::AnalysisOutcome::SCANNED
                              ? !target.parts.empty() && target.bytes == target.listed->bytes &&
                                    target.rows < INT64_MAX
                              : target.parts.empty());
      if (!whole) outcome_.incomplete.push_back(name);
      return !whole;
    });
  }

  std::vector<wire::AnalysisResult> ReadBatch(Targets::const_iterator& next) {
    std::vector<wire::AnalysisResult> results;
    std::vector<PartRecord> parts;
    for (int64_t bytes = 0; next != targets_.cend() && bytes < kPartBytesPerBatch &&
                            results.size() + parts.size() < kTargetsPerBatch;
         ++next) {
      if (next->second.parts.empty()) {
        results.push_back(*next->second.listed);
      } else {
        bytes += parts.emplace_back(next->second.parts[0]).definition_size;
      }
    }
    VisitParts(db_, parts, [&](wire::AnalysisResult& result) {
      const wire::AnalysisResult& listed = *targets_.at(result.name).listed;
      result.unsettled |= listed.unsettled || (!result.digests.files.empty() &&
                                               result.digests.files != listed.digests.files);
      result.digests.files = listed.digests.files;
      if (!listed.doubt.empty()) result.doubt = listed.doubt;
      result.hive_may_differ |= listed.hive_may_differ;
      result.files = listed.files;
      result.bytes = listed.bytes;
      outcome_.rows = AddCounts(outcome_.rows, result.rows).value();
      results.push_back(std::move(result));
    });
    return results;
  }

  Connection& db_;
  const wire::RunCommit& commit_;
  wire::OpenRunRequest opened_;
  Targets targets_;
  wire::RunOutcome outcome_;
};

}  // namespace

int64_t OpenRun(Metastore& metastore, const TableName& name, wire::OpenRunRequest request) {
  const std::chrono::seconds lifetime = request.__isset.expiry_seconds
                                            ? std::chrono::seconds(request.expiry_seconds)
                                            : kDefaultRunLifetime;
  if (lifetime.count() < 1 || lifetime > kLongestRunLifetime) {
    throw Error(ErrorCode::kInvalidInput, "expiry_seconds must be from 1 to {}",
                kLongestRunLifetime.count());
  }
  request.__set_catalog(name.catalog);
  request.database = name.database;
  request.table = name.table;
  return metastore.pool.Write([&](Connection& db) {
    const auto table = storage::FindTableVersion(db, name);
    if (!table) ThrowNoSuchTable(name);
    return storage::InsertRun(db, {table->id, storage::EncodeDefinition(request)}, lifetime);
  });
}

void PublishTask(Metastore& metastore, const wire::PublishTaskRequest& request) {
  if (request.task.empty() || request.task.size() > kLongestTaskKey) {
    throw Error(ErrorCode::kInvalidInput, "a task's key has from 1 to {} bytes", kLongestTaskKey);
  }
  std::vector<PartRecord> parts;
  for (const wire::AnalysisResult& part : request.parts) {
    if (part.outcome != wire::AnalysisOutcome::SCANNED) {
      throw Error(ErrorCode::kInvalidInput, "the part of '{}' is not SCANNED", part.name);
    }
    CheckSizes(part);
    // Refused now, it fails one task and not the whole commit.
    for (const wire::AnalyzedColumn& column : part.columns) StatsOfAnalyzed(column, part.rows);
    parts.push_back({.target = part.name,
                     .rows = part.rows,
                     .bytes = part.bytes,
                     .definition = storage::EncodeDefinition(part)});
  }
  metastore.pool.Write([&](Connection& db) {
    if (!storage::ReplaceTask(db, request.run, request.task, parts)) ThrowNoSuchRun(request.run);
  });
}

wire::RunDescription DescribeRun(Metastore& metastore, int64_t run) {
  return metastore.pool.Read([&](Connection& db) {
    if (!storage::RunExists(db, run)) ThrowNoSuchRun(run);
    wire::RunDescription description;
    description.run = run;
    description.tasks = storage::ListTasks(db, run);
    for (const PartRecord& part : storage::ListParts(db, run)) {
      if (description.targets.empty() || description.targets.back() != part.target) {
        description.targets.push_back(part.target);
      }
      description.staged_bytes += part.definition_size;
    }
    return description;
  });
}

void AbortRun(Metastore& metastore, int64_t run) {
  metastore.pool.Write([&](Connection& db) {
    RequireLockedRun(db, run);
    storage::DeleteRun(db, run);
  });
}

std::vector<wire::RunOutcome> CommitRuns(Metastore& metastore,
                                         const std::vector<wire::RunCommit>& commits,
                                         const std::function<void(const TableName&)>& note) {
  std::set<int64_t> seen;
  for (const wire::RunCommit& commit : commits) {
    if (!seen.insert(commit.run).second) {
      throw Error(ErrorCode::kInvalidInput, "run {} is listed twice", commit.run);
    }
  }
  return metastore.pool.Write([&](Connection& db) {
    std::vector<RunCommitter> runs;
    runs.reserve(commits.size());
    for (const wire::RunCommit& commit : commits) note(runs.emplace_back(db, commit).table());
    // Two commits that lock their tables in one order cannot deadlock.
    std::multimap<int64_t, RunCommitter*> by_table;
    for (RunCommitter& run : runs) {
      run.Merge();
      by_table.emplace(run.table_id(), &run);
    }
    for (const auto& [table, run] : by_table) run->Store(metastore);
    std::vector<wire::RunOutcome> outcomes(runs.size());
    std::ranges::transform(runs, outcomes.begin(), &RunCommitter::outcome);
    return outcomes;
  });
}

void DropAbandonedRuns(Metastore& metastore) { metastore.pool.Write(storage::DeleteAbandonedRuns); }

}  // namespace statstore::catalog
