#include "analyze/publisher.h"

#include <algorithm>

namespace statstore::analyze {

wire::RunCommit OpenRunFor(Client& client, const wire::AnalysisPlan& plan,
                           const std::vector<ColumnGroup>& groups, bool reliable) {
  wire::OpenRunRequest request;
  request.database = plan.table.dbName;
  request.table = plan.table.tableName;
  request.__set_catalog(plan.table.catName);
  request.reliable = reliable;
  request.groups = groups;
  // Under --reliable, a table's run waits for all the tables after it.
  if (reliable) request.__set_expiry_seconds(std::chrono::seconds(std::chrono::days(7)).count());
  wire::RunCommit commit;
  try {
    commit.run = client.OpenRun(request);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnsupported) throw;
    throw Error(ErrorCode::kFailed, "the server is older than this program; upgrade it first");
  }
  commit.table_id = plan.table_id;
  commit.table_version = plan.table_version;
  return commit;
}

void Publisher::Publish(const wire::AnalysisPlan& plan, const std::vector<ColumnGroup>& groups,
                        std::vector<wire::AnalysisResult> results) {
  if (results.empty()) return;
  if (commits_.empty() || commits_.back().table_id != plan.table_id ||
      commits_.back().table_version != plan.table_version ||
      std::holds_alternative<wire::TotalsRequest>(steps_.back())) {
    commits_.push_back(OpenRunFor(client_, plan, groups, /*reliable=*/true));
    steps_.emplace_back(plan.table.dbName + "." + plan.table.tableName);
  }
  wire::RunCommit& commit = commits_.back();
  wire::PublishTaskRequest task;
  task.run = commit.run;
  task.task = std::to_string(commit.tasks.size());
  for (wire::AnalysisResult& result : results) {
    auto columns = std::exchange(result.columns, {});
    auto synopsis = std::exchange(result.synopsis, {});
    commit.targets.push_back(result);
    if (result.outcome != wire::AnalysisOutcome::SCANNED) continue;
    result.columns = std::move(columns);
    result.synopsis = std::move(synopsis);
    task.parts.push_back(std::move(result));
  }
  try {
    if (!task.parts.empty()) client_.PublishTask(task);
  } catch (const Error&) {
    Abort();
    throw;
  }
  if (!task.parts.empty()) commit.tasks.push_back(task.task);
  if (!deferred_) Commit();
}

void Publisher::FinishTable(const wire::TotalsRequest& table) {
  steps_.emplace_back(table);
  if (!deferred_) Commit();
}

void Publisher::Commit() {
  std::vector<wire::RunOutcome> outcomes;
  try {
    if (!commits_.empty()) {
      outcomes = deferred_ ? Client(client_.endpoint(), Client::kNoTimeout).CommitRuns(commits_)
                           : client_.CommitRuns(commits_);
    }
  } catch (const Error&) {
    Abort();
    throw;
  }
  const std::vector<wire::RunCommit> commits = std::exchange(commits_, {});
  report_.commits += std::ssize(commits);
  size_t next = 0;
  for (const Step& step : std::exchange(steps_, {})) {
    if (const auto* table = std::get_if<wire::TotalsRequest>(&step)) {
      observer_.Finished(table->database + "." + table->table, client_.GetTableTotals(*table));
    } else {
      Announce(std::get<std::string>(step), commits[next], outcomes.at(next));
      ++next;
    }
  }
}

void Publisher::Abort() {
  steps_.clear();
  for (const wire::RunCommit& commit : std::exchange(commits_, {})) {
    try {
      client_.AbortRun(commit.run);
    } catch (const Error&) {
      // The run expires by itself, and the caller has a failure of its own to report.
      if (!client_.connected()) return;
    }
  }
}

void Publisher::Announce(const std::string& table, const wire::RunCommit& commit,
                         const wire::RunOutcome& outcome) {
  for (const wire::AnalysisResult& result : commit.targets) {
    if (result.outcome == wire::AnalysisOutcome::UNREADABLE) continue;
    if (result.outcome != wire::AnalysisOutcome::UNCHANGED) observer_.Published(table, result);
    if (!std::ranges::binary_search(outcome.inaccurate, result.name)) continue;
    ++report_.inaccurate;
    observer_.Noted(table, result.name,
                    "it changed during the scan, so its statistics are not marked accurate");
  }
}

}  // namespace statstore::analyze
