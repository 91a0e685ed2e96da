#include "catalog/analysis/runs.h"

#include <fmt/format.h>

#include <set>
#include <span>

#include "catalog/analysis/analysis_writes.h"
#include "catalog/analysis/part_merge.h"
#include "catalog/analysis/pieces.h"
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

  // Leaves each target, or each of its pieces, with one part.
  void Merge() {
    for (auto& [name, target] : targets_) {
      for (auto& [place, parts] : target.parts) {
        const auto& pieces = target.listed->snapshot.pieces;
        const bool takes_in = !pieces.empty() && !pieces.at(place).taken_in.empty();
        if (parts.list.size() < 2 && !takes_in) continue;
        std::optional<wire::AnalysisResult> merged = MergeParts(parts);
        if (takes_in) merged = FusePiece(db_, commit_.table_id, pieces.at(place), *merged);
        target.is_overtaken |= !merged;
        if (!merged) break;
        const std::string definition = storage::EncodeDefinition(*merged);
        parts.list.resize(1);
        parts.list[0].definition_size = std::ssize(definition);
        storage::RewritePart(db_, parts.list[0].id, definition);
      }
    }
  }

  void Store(Metastore& metastore) {
    if (!targets_.empty()) {
      TableTransaction::Run(metastore, db_, table(), [&](TableTransaction& change) {
        auto next = targets_.cbegin();
        std::vector<wire::AnalysisResult> batch;
        outcome_.inaccurate =
            StoreResults(change, {commit_.table_id, commit_.table_version}, opened_.groups,
                         [&] { return std::span(batch = ReadBatch(change, next)); });
      });
    }
    storage::DeleteRun(db_, commit_.run);
  }

 private:
  struct Parts {
    std::vector<PartRecord> list;
    int64_t rows = 0;
    int64_t bytes = 0;
  };
  struct Target {
    const wire::AnalysisResult* listed = nullptr;
    // By piece. A target without pieces has its parts at 0.
    std::map<size_t, Parts> parts;
    // Whether another run has replaced a piece that this one builds on.
    bool is_overtaken = false;
  };
  using Targets = std::map<std::string, Target>;

  static bool IsCovered(const Target& target) {
    if (target.listed == nullptr) return false;
    std::map<size_t, int64_t> due;
    const std::vector<wire::Piece>& pieces = target.listed->snapshot.pieces;
    if (pieces.empty()) due[0] = target.listed->bytes;
    for (size_t place = 0; place < pieces.size(); ++place) {
      if (!pieces[place].__isset.kept) due[place] = pieces[place].bytes;
    }
    if (target.listed->outcome != wire::AnalysisOutcome::SCANNED) due.clear();
    return std::ranges::equal(due, target.parts, [](const auto& wanted, const auto& found) {
      return wanted.first == found.first && wanted.second == found.second.bytes &&
             found.second.rows < INT64_MAX;
    });
  }

  wire::AnalysisResult ReadPart(const Parts& parts) {
    wire::AnalysisResult result;
    VisitParts(db_, parts.list, [&](wire::AnalysisResult& part) { result = std::move(part); });
    return result;
  }

  wire::AnalysisResult MergeParts(const Parts& parts) {
    if (parts.list.size() == 1) return ReadPart(parts);
    PartMerger merger(parts.rows);
    VisitParts(db_, parts.list, [&](const wire::AnalysisResult& part) { merger.Add(part); });
    return std::move(merger).Finish();
  }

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
      CheckSnapshot(listed.snapshot);
      if (std::exchange(targets_[listed.name].listed, &listed) != nullptr) {
        throw Error(ErrorCode::kInvalidInput, "the target '{}' is listed twice", listed.name);
      }
    }
    for (PartRecord& part : storage::ListParts(db_, commit_.run)) {
      Parts& parts = targets_[part.target].parts[part.piece];
      parts.rows = AddCounts(parts.rows, part.rows).value();
      parts.bytes = AddCounts(parts.bytes, part.bytes).value();
      parts.list.push_back(std::move(part));
    }
    std::erase_if(targets_, [&](const auto& entry) {
      const bool is_covered = IsCovered(entry.second);
      if (!is_covered) outcome_.incomplete.push_back(entry.first);
      return !is_covered;
    });
  }

  // Adds to what was read what only the listing tells.
  wire::AnalysisResult Complete(wire::AnalysisResult result, const Target& target) {
    const wire::AnalysisResult& listed = *target.listed;
    result.name = listed.name;
    result.unsettled |= listed.unsettled || (!result.digests.files.empty() &&
                                             result.digests.files != listed.digests.files);
    result.digests.files = listed.digests.files;
    result.digests.listing = listed.digests.listing;
    if (!listed.doubt.empty()) result.doubt = listed.doubt;
    result.hive_may_differ |= listed.hive_may_differ;
    result.files = listed.files;
    result.bytes = listed.bytes;
    result.snapshot = listed.snapshot;
    result.__isset.snapshot = listed.__isset.snapshot;
    for (const auto& [place, parts] : target.parts) {
      outcome_.rows = AddCounts(outcome_.rows, parts.rows).value();
    }
    return result;
  }

  wire::AnalysisResult Assemble(TableTransaction& change, const Target& target) {
    const auto read = [&](size_t place) { return ReadPart(target.parts.at(place)); };
    auto merged =
        target.is_overtaken ? std::nullopt : ReplacePieces(change, target.listed->snapshot, read);
    if (merged) return Complete(std::move(*merged), target);
    // What the other run stored holds, if that was of the same snapshot.
    wire::AnalysisResult unchanged = *target.listed;
    unchanged.outcome = wire::AnalysisOutcome::UNCHANGED;
    return unchanged;
  }

  std::vector<wire::AnalysisResult> ReadBatch(TableTransaction& change,
                                              Targets::const_iterator& next) {
    std::vector<wire::AnalysisResult> results;
    std::vector<PartRecord> parts;
    for (int64_t bytes = 0; next != targets_.cend() && bytes < kPartBytesPerBatch &&
                            results.size() + parts.size() < kTargetsPerBatch;
         ++next) {
      const Target& target = next->second;
      if (target.listed->outcome != wire::AnalysisOutcome::SCANNED) {
        results.push_back(*target.listed);
      } else if (!target.listed->snapshot.pieces.empty()) {
        results.push_back(Assemble(change, target));
      } else {
        bytes += parts.emplace_back(target.parts.at(0).list[0]).definition_size;
      }
    }
    VisitParts(db_, parts, [&](wire::AnalysisResult& result) {
      const Target& target = targets_.at(result.name);
      results.push_back(Complete(std::move(result), target));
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
                     .piece = part.piece,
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
