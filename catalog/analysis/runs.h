// Stages tasks' partial statistics, and stores them merged. See runs.thrift.
//
// Each function that takes a run throws kNotFound if that is committed, aborted or expired.
#pragma once

#include <functional>
#include <vector>

#include "catalog/core/metastore.h"
#include "runs_types.h"
#include "storage/names.h"

namespace statstore::catalog {

int64_t OpenRun(Metastore& metastore, const TableName& name, wire::OpenRunRequest request);
void PublishTask(Metastore& metastore, const wire::PublishTaskRequest& request);
wire::RunDescription DescribeRun(Metastore& metastore, int64_t run);
void AbortRun(Metastore& metastore, int64_t run);

// Throws kInvalidInput if something is missing from a reliable run. `note` learns of each table.
std::vector<wire::RunOutcome> CommitRuns(Metastore& metastore,
                                         const std::vector<wire::RunCommit>& commits,
                                         const std::function<void(const TableName&)>& note);

void DropAbandonedRuns(Metastore& metastore);

}  // namespace statstore::catalog
