// Looks at the files of a plan's targets without opening any.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyze/known_formats.h"
#include "client/client.h"

namespace statstore::analyze {

// A glance at each target. `format` was opened with the plan. Throws as CheckDirectory does.
std::vector<TargetFiles> Survey(const TableFormat& format, const wire::AnalysisPlan& plan);

// For all of the table.
wire::AnalysisPlanRequest RequestFor(const wire::Table& table);
wire::AnalysisPlan PlanWithoutTargets(Client& client, wire::AnalysisPlanRequest request);

// Visits each page of the plan until `visit` returns false.
void ForEachPlanPage(Client& client, wire::AnalysisPlanRequest request,
                     const std::function<bool(const wire::AnalysisPlan&)>& visit);

// The names of the targets, among those that are current in the catalog and that `wanted` accepts,
// whose files are no longer those that were analyzed. Throws if there is none, but some files
// cannot be listed.
std::vector<std::string> FindChangedTargets(Client& client, FileSystems& file_systems,
                                            const wire::AnalysisPlanRequest& request,
                                            const std::function<bool(const std::string&)>& wanted);

}  // namespace statstore::analyze
