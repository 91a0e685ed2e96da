#include "analyze/survey.h"

#include <thread>

#include "analyze/scanner.h"

namespace statstore::analyze {
namespace {

// Listing an object store is mostly waiting.
constexpr size_t kRemoteListers = 16;

}  // namespace

std::vector<TargetFiles> Survey(const TableFormat& format, const wire::AnalysisPlan& plan) {
  if (plan.targets.empty()) return {};
  const bool is_local = Location::Parse(plan.table.sd.location).is_local();
  format.CheckDirectory();
  std::vector<TargetFiles> surveyed(plan.targets.size());
  std::atomic<size_t> next = 0;
  const size_t listers = is_local ? std::thread::hardware_concurrency() : kRemoteListers;
  RunOnThreads(std::min(listers, surveyed.size()), [&] {
    for (size_t i = next++; i < surveyed.size(); i = next++)
      surveyed[i] = format.Glance(plan.targets[i]);
  });
  return surveyed;
}

wire::AnalysisPlanRequest RequestFor(const wire::Table& table) {
  wire::AnalysisPlanRequest request;
  request.database = table.dbName;
  request.table = table.tableName;
  request.__set_catalog(table.catName);
  return request;
}

wire::AnalysisPlan PlanWithoutTargets(Client& client, wire::AnalysisPlanRequest request) {
  request.without_targets = true;
  return client.PlanAnalysis(request);
}

void ForEachPlanPage(Client& client, wire::AnalysisPlanRequest request,
                     const std::function<bool(const wire::AnalysisPlan&)>& visit) {
  for (bool more = true; more;) {
    const wire::AnalysisPlan plan = client.PlanAnalysis(request);
    more = visit(plan) && plan.__isset.next_page;
    request.__set_after(plan.next_page);
  }
}

std::vector<std::string> FindChangedTargets(Client& client, FileSystems& file_systems,
                                            const wire::AnalysisPlanRequest& request,
                                            const std::function<bool(const std::string&)>& wanted) {
  std::vector<std::string> changed;
  std::optional<std::string> failure;
  ForEachPlanPage(client, request, [&](wire::AnalysisPlan plan) {
    std::erase_if(plan.targets,
                  [&](auto& target) { return !target.current || !wanted(target.name); });
    if (plan.targets.empty()) return true;
    const std::vector<TargetFiles> surveyed = Survey(*OpenFormat(file_systems, plan), plan);
    for (size_t i = 0; i < surveyed.size(); ++i) {
      if (surveyed[i].failure) {
        failure = surveyed[i].failure;
      } else if (surveyed[i].digest != plan.targets[i].analyzed.files) {
        changed.push_back(plan.targets[i].name);
      }
    }
    return true;
  });
  if (failure && changed.empty()) throw Error(ErrorCode::kFailed, "{}", *failure);
  return changed;
}

}  // namespace statstore::analyze
