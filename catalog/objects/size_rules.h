// When the server lists a directory itself, in place of taking the sizes that a client sends.
#pragma once

#include <optional>

#include "catalog/state/events.h"
#include "warehouse/warehouse.h"

namespace statstore::catalog {

enum class SizeRule {
  kKeep,            // Sizes and the accuracy flag stay as sent.
  kReviewAccuracy,  // The flag is set if the client's task gathered statistics, else removed.
  kMeasure,         // The same, after listing the directory for numFiles and totalSize.
};

// `context` is always the call's EnvironmentContext.
SizeRule RuleForNewObject(const Parameters& parameters, const Parameters& context,
                          bool directory_existed);
SizeRule RuleForAlteredTable(const Parameters& parameters, const Parameters& context);
SizeRule RuleForAlteredPartition(const Parameters& stored, const Parameters& parameters,
                                 const Parameters& context, bool moved);

// The event for parameters that a client has sent, without what it was served. Lists `directory`
// if the rule says so.
event::ParametersWritten WriteOf(Warehouse& warehouse, bool bridged, Parameters sent,
                                 const Parameters& context, SizeRule rule,
                                 const std::optional<Location>& directory);

// Whether the call says that the task which wrote the files also counted their rows.
bool IsCountedByTask(const Parameters& context);

}  // namespace statstore::catalog
