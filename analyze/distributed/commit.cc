#include <set>

#include "analyze/distributed/steps.h"
#include "analyze/puffin_step.h"
#include "analyze/run.h"
#include "analyze/table_settings.h"
#include "analyze/targets.h"

namespace statstore::analyze {
namespace {

// Leaves out the targets that are gone.
std::map<std::string, TargetFiles> ListTargets(Client& client, FileSystems& file_systems,
                                               const wire::AnalysisPlanRequest& request,
                                               const std::set<std::string>& names) {
  std::map<std::string, TargetFiles> listed;
  if (names.empty()) return listed;
  ForEachPlanPage(client, request, [&](wire::AnalysisPlan plan) {
    std::erase_if(plan.targets, [&](const auto& target) { return !names.contains(target.name); });
    std::vector<TargetFiles> surveyed = Survey(*OpenFormat(file_systems, plan), plan);
    for (size_t i = 0; i < surveyed.size(); ++i)
      listed[plan.targets[i].name] = std::move(surveyed[i]);
    return true;
  });
  return listed;
}

// The tasks of a job that writes have read their files as the table was when the run was opened.
void AddWrittenTargets(Client& client, FileSystems& file_systems, const wire::AnalysisPlan& opened,
                       const wire::AnalysisPlanRequest& request, wire::RunCommit& commit) {
  wire::AnalysisPlan now = PlanWithoutTargets(client, request);
  now.groups = opened.groups;
  const auto format = OpenFormat(file_systems, opened);
  // There are no targets only because the snapshot was analyzed already.
  if (format->snapshot()) return;
  if (RecipeFor(now, *OpenFormat(file_systems, now), Level::kFull).Digests() !=
      RecipeFor(opened, *format, Level::kFull).Digests()) {
    throw Error(ErrorCode::kInvalidOperation,
                "the table's columns or sampling have changed since the run was opened");
  }
  commit.table_version = now.table_version;
  const std::vector<std::string> names = client.DescribeRun(commit.run).targets;
  const std::string layout = format->LayoutOf(opened.table.sd).Signature();
  for (const auto& [name, found] :
       ListTargets(client, file_systems, request, {names.begin(), names.end()})) {
    if (!found.layout || found.layout->Signature() != layout) continue;
    commit.targets.push_back(ListedResult(name, found, wire::AnalysisOutcome::SCANNED));
  }
}

void MarkChangedTargets(Client& client, FileSystems& file_systems,
                        const wire::AnalysisPlanRequest& request, wire::RunCommit& commit) {
  std::set<std::string> names;
  for (const wire::AnalysisResult& target : commit.targets) names.insert(target.name);
  const auto now = ListTargets(client, file_systems, request, names);
  for (wire::AnalysisResult& target : commit.targets) {
    const auto found = now.find(target.name);
    NoteIfChanged(found == now.end() ? nullptr : &found->second, target);
  }
}

}  // namespace

JobOutcome CommitJob(Client& client, FileSystems& file_systems, const wire::ScanSetup& setup,
                     wire::RunCommit commit) {
  const wire::AnalysisPlanRequest request = RequestFor(setup.plan.table);
  if (commit.targets.empty()) {
    AddWrittenTargets(client, file_systems, setup.plan, request, commit);
  } else {
    MarkChangedTargets(client, file_systems, request, commit);
  }
  Run run = Run::Resume(setup.plan, std::move(commit));
  const wire::RunOutcome outcome = CommitRuns(client, {&run, 1}).at(0);
  if (TakesPuffin(setup.plan.table) && outcome.incomplete.empty() &&
      !RecipeFor(setup.plan, *OpenFormat(file_systems, setup.plan), Level::kBasic).theta.empty()) {
    FinishWithPuffin(client, file_systems, setup.plan);
  }
  return {.run = outcome,
          .scanned = std::ranges::count(run.commit.targets, wire::AnalysisOutcome::SCANNED,
                                        &wire::AnalysisResult::outcome)};
}

}  // namespace statstore::analyze
