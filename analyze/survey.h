// Looks at the files of a plan's targets without opening any.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis_types.h"
#include "analyze/readers/layout.h"
#include "analyze/formats/listing.h"
#include "client/client.h"

namespace statstore::analyze {

struct SurveyedTarget {
  // Why the files cannot be listed. If it is set, the rest are not.
  std::optional<std::string> failure;
  std::optional<Listing> listing;
  // Null if the format cannot be read, for the reason given.
  std::shared_ptr<const Layout> layout;
  std::string unreadable_format;
  // For AnalysisDigests.files.
  std::string digest;
};

// One for each target. Throws kUnsupported for a table whose files do not tell its rows.
std::vector<SurveyedTarget> Survey(FileSystems& file_systems, const wire::AnalysisPlan& plan);

// Lists the files again. A listing that fails counts as a change.
bool FilesChanged(FileSystems& file_systems, const SurveyedTarget& target);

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
