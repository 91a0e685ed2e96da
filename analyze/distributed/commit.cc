#include <set>

#include "analyze/distributed.h"
#include "analyze/publisher.h"
#include "analyze/targets.h"

namespace statstore::analyze {
namespace {

using ResultsByName = std::map<std::string, wire::AnalysisResult>;

// Leaves out the targets that are gone or cannot be listed.
ResultsByName ListTargets(Client& client, FileSystems& file_systems,
                          const wire::AnalysisPlanRequest& request,
                          const std::set<std::string>& names) {
  ResultsByName listed;
  if (names.empty()) return listed;
  ForEachPlanPage(client, request, [&](wire::AnalysisPlan plan) {
    std::erase_if(plan.targets, [&](const auto& target) { return !names.contains(target.name); });
    const std::vector<SurveyedTarget> surveyed = Survey(file_systems, plan);
    for (size_t i = 0; i < surveyed.size(); ++i) {
      const std::string& name = plan.targets[i].name;
      if (surveyed[i].failure) continue;
      listed[name] = ListedResult(name, surveyed[i], wire::AnalysisOutcome::SCANNED);
    }
    return true;
  });
  return listed;
}

void AddWrittenTargets(Client& client, FileSystems& file_systems,
                       const wire::AnalysisPlanRequest& request, wire::RunCommit& commit) {
  wire::AnalysisPlanRequest table_only = request;
  table_only.without_targets = true;
  commit.table_version = client.PlanAnalysis(table_only).table_version;
  const std::vector<std::string> names = client.DescribeRun(commit.run).targets;
  for (auto& [name, listed] :
       ListTargets(client, file_systems, request, {names.begin(), names.end()})) {
    commit.targets.push_back(std::move(listed));
  }
}

void MarkChangedTargets(Client& client, FileSystems& file_systems,
                        const wire::AnalysisPlanRequest& request, wire::RunCommit& commit) {
  std::set<std::string> names;
  for (const wire::AnalysisResult& target : commit.targets) names.insert(target.name);
  const ResultsByName now = ListTargets(client, file_systems, request, names);
  for (wire::AnalysisResult& target : commit.targets) {
    const auto found = now.find(target.name);
    target.unsettled = found == now.end() || found->second.digests.files != target.digests.files;
  }
}

}  // namespace

JobOutcome CommitJob(Client& client, FileSystems& file_systems, const wire::ScanSetup& setup,
                     wire::RunCommit commit) {
  wire::AnalysisPlanRequest request;
  request.database = setup.plan.table.dbName;
  request.table = setup.plan.table.tableName;
  request.__set_catalog(setup.plan.table.catName);
  (commit.targets.empty() ? AddWrittenTargets : MarkChangedTargets)(client, file_systems, request,
                                                                    commit);
  JobOutcome outcome{.run = client.CommitRuns({commit}).at(0)};

  // What is stored of changed files that could not be read must lose its accuracy flag.
  std::vector<wire::AnalysisResult> unread;
  for (wire::AnalysisResult& target : commit.targets) {
    if (std::ranges::binary_search(outcome.run.incomplete, target.name)) {
      target.outcome = wire::AnalysisOutcome::UNREADABLE;
      unread.push_back(std::move(target));
    } else if (target.outcome == wire::AnalysisOutcome::SCANNED) {
      ++outcome.scanned;
    }
  }
  if (!unread.empty()) {
    wire::RunCommit second = OpenRunFor(client, setup.plan, {}, /*reliable=*/true);
    second.table_version = commit.table_version;
    second.targets = std::move(unread);
    client.CommitRuns({second});
  }
  return outcome;
}

}  // namespace statstore::analyze
