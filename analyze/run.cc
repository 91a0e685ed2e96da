#include "analyze/run.h"

#include <algorithm>

namespace statstore::analyze {
namespace {

int64_t OpenOnServer(Client& client, wire::OpenRunRequest request, bool reliable) {
  request.reliable = reliable;
  // Under --reliable, a table's run waits for all the tables after it.
  if (reliable) request.__set_expiry_seconds(std::chrono::seconds(std::chrono::days(7)).count());
  try {
    return client.OpenRun(request);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnsupported) throw;
    throw Error(ErrorCode::kFailed, "the server is older than this program; upgrade it first");
  }
}

void WithdrawUnread(Client& client, Run& run, const wire::RunOutcome& outcome) {
  wire::RunCommit second;
  for (wire::AnalysisResult& target : run.commit.targets) {
    if (!std::ranges::binary_search(outcome.incomplete, target.name)) continue;
    target.outcome = wire::AnalysisOutcome::UNREADABLE;
    second.targets.push_back(target);
  }
  if (second.targets.empty()) return;
  second.run = OpenOnServer(client, run.request, /*reliable=*/true);
  second.table_id = run.commit.table_id;
  second.table_version = run.commit.table_version;
  client.CommitRuns({second});
}

}  // namespace

Run Run::Open(Client& client, const wire::AnalysisPlan& plan,
              const std::vector<ColumnGroup>& groups, bool reliable) {
  Run run = Resume(plan, {});
  run.request.groups = groups;
  run.commit.run = OpenOnServer(client, run.request, reliable);
  run.commit.table_id = plan.table_id;
  run.commit.table_version = plan.table_version;
  return run;
}

Run Run::Resume(const wire::AnalysisPlan& plan, wire::RunCommit commit) {
  Run run{.commit = std::move(commit)};
  run.request.database = plan.table.dbName;
  run.request.table = plan.table.tableName;
  run.request.__set_catalog(plan.table.catName);
  return run;
}

void PublishParts(Client& client, int64_t run, const std::string& task,
                  std::vector<wire::AnalysisResult> parts) {
  wire::PublishTaskRequest request;
  request.run = run;
  request.task = task;
  request.parts = std::move(parts);
  client.PublishTask(request);
}

std::vector<wire::RunOutcome> CommitRuns(Client& client, std::span<Run> runs) {
  std::vector<wire::RunCommit> commits(runs.size());
  std::ranges::transform(runs, commits.begin(), &Run::commit);
  std::vector<wire::RunOutcome> outcomes = client.CommitRuns(commits);
  for (size_t i = 0; i < runs.size(); ++i) WithdrawUnread(client, runs[i], outcomes.at(i));
  return outcomes;
}

}  // namespace statstore::analyze
