#include <set>

#include "analyze/distributed/steps.h"
#include "analyze/publisher.h"
#include "analyze/targets.h"

namespace statstore::analyze {
namespace {

using ResultsByName = std::map<std::string, wire::AnalysisResult>;

// Leaves out the targets that are gone, cannot be listed, or have another layout than a given one.
ResultsByName ListTargets(Client& client, FileSystems& file_systems,
                          const wire::AnalysisPlanRequest& request,
                          const std::set<std::string>& names, const Layout* layout = nullptr) {
  ResultsByName listed;
  if (names.empty()) return listed;
  ForEachPlanPage(client, request, [&](wire::AnalysisPlan plan) {
    std::erase_if(plan.targets, [&](const auto& target) { return !names.contains(target.name); });
    const std::vector<SurveyedTarget> surveyed = Survey(file_systems, plan);
    for (size_t i = 0; i < surveyed.size(); ++i) {
      const std::string& name = plan.targets[i].name;
      if (surveyed[i].failure) continue;
      const auto& own = surveyed[i].layout;
      if (layout != nullptr && !(own && own->Signature() == layout->Signature())) continue;
      listed[name] = ListedResult(name, surveyed[i], wire::AnalysisOutcome::SCANNED);
    }
    return true;
  });
  return listed;
}

// The tasks of a job that writes have read their files as the table was when the run was opened.
void AddWrittenTargets(Client& client, FileSystems& file_systems, const wire::AnalysisPlan& opened,
                       const wire::AnalysisPlanRequest& request, wire::RunCommit& commit) {
  wire::AnalysisPlanRequest table_only = request;
  table_only.without_targets = true;
  wire::AnalysisPlan now = client.PlanAnalysis(table_only);
  now.groups = opened.groups;
  if (Recipe::For(now, Level::kFull, {}, {}).Digests() !=
      Recipe::For(opened, Level::kFull, {}, {}).Digests()) {
    throw Error(ErrorCode::kInvalidOperation,
                "the table's columns or sampling have changed since the run was opened");
  }
  commit.table_version = now.table_version;
  const std::vector<std::string> names = client.DescribeRun(commit.run).targets;
  const Layout layout = LayoutOf(opened.table, opened.table.sd, opened.columns);
  for (auto& [name, listed] :
       ListTargets(client, file_systems, request, {names.begin(), names.end()}, &layout)) {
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
  if (commit.targets.empty()) {
    AddWrittenTargets(client, file_systems, setup.plan, request, commit);
  } else {
    MarkChangedTargets(client, file_systems, request, commit);
  }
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
