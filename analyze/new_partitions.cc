#include "analyze/new_partitions.h"

#include <unordered_set>

#include "StatStore.h"
#include "analyze/survey.h"
#include "common/pages.h"

namespace statstore::analyze {

NewPartitions FindNewPartitions(Client& client, FileSystems& file_systems,
                                const wire::AnalysisPlanRequest& table) {
  const wire::AnalysisPlan plan = PlanWithoutTargets(client, table);
  if (plan.table.partitionKeys.empty()) return {};
  std::unordered_set<std::string> names;
  std::unordered_set<std::string> locations;
  ForEachPlanPage(client, RequestFor(plan.table), [&](const wire::AnalysisPlan& page) {
    for (const wire::AnalysisTarget& target : page.targets) {
      names.insert(target.name);
      if (!target.location.empty())
        locations.insert(Location::Parse(target.location).UnresolvedKey());
    }
    return true;
  });
  return OpenFormat(file_systems, plan)
      ->FindNewPartitions([&](const std::string& name, const Location& location) {
        return locations.contains(location.UnresolvedKey()) || !names.insert(name).second;
      });
}

void AddPartitions(Client& client, const wire::Table& table,
                   const std::vector<wire::Partition>& partitions, IfPresent if_present) {
  constexpr size_t kPartitionsPerCall = 500;
  ForEachPage(partitions, kPartitionsPerCall, [&](std::span<const wire::Partition> page) {
    wire::AddPartitionsRequest request;
    request.__set_catName(table.catName);
    request.dbName = table.dbName;
    request.tblName = table.tableName;
    for (const wire::Partition& found : page) {
      wire::Partition& partition = request.parts.emplace_back(found);
      partition.__set_catName(table.catName);
      partition.dbName = table.dbName;
      partition.tableName = table.tableName;
      partition.__set_sd(table.sd);
      partition.sd.__set_location(found.sd.location);
    }
    request.ifNotExists = if_present == IfPresent::kPassOver;
    request.__set_needResult(false);
    wire::AddPartitionsResult added;
    client.Call(
        [&](wire::StatStoreClient& service) { service.add_partitions_req(added, request); });
  });
}

NewPartitions AddNewPartitions(Client& client, FileSystems& file_systems,
                               const wire::AnalysisPlanRequest& table) {
  NewPartitions found = FindNewPartitions(client, file_systems, table);
  if (!found.partitions.empty())
    AddPartitions(client, PlanWithoutTargets(client, table).table, found.partitions,
                  IfPresent::kPassOver);
  return found;
}

}  // namespace statstore::analyze
