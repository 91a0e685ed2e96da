// ANALYZE in three steps, so that a scheduler can spread the second over many machines.
#pragma once

#include <cstdint>

#include "analyze/analyzer.h"
#include "tasks_types.h"

namespace statstore::analyze {

struct SplitOptions {
  // Tasks are made smaller than `task_bytes`, if that gives this many.
  int64_t tasks = 1;
  int64_t task_bytes = int64_t{1} << 30;
  bool reliable = false;
};

// Lists the table's files, opens a run, and shares the changed files out among tasks. `request`
// is for all columns, at kBasic or kFull. If the run is reliable, any failure throws.
wire::ScanJob SplitTable(Client& client, FileSystems& file_systems, const TableRequest& request,
                         const SplitOptions& options);

// Reads a task's files and publishes what it found. If some cannot be read, it publishes the other
// parts and then throws.
void CollectTask(Client& client, FileSystems& file_systems, const wire::ScanSetup& setup,
                 const wire::ScanTask& task, const Resources& resources);

struct JobOutcome {
  wire::RunOutcome run;
  // The targets whose new statistics were stored.
  int64_t scanned = 0;
};

// Lists the files again to notice changes, and commits. A commit without targets, as that of a job
// that wrote the files itself, gets those that the run has parts of.
JobOutcome CommitJob(Client& client, FileSystems& file_systems, const wire::ScanSetup& setup,
                     wire::RunCommit commit);

}  // namespace statstore::analyze
