// Runs, and the parts that their tasks have published.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "storage/connection.h"

namespace statstore::storage {

struct RunRecord {
  int64_t table_id = 0;
  std::string definition;
};

struct PartRecord {
  int64_t id = 0;
  std::string target;
  int64_t piece = 0;
  int64_t rows = 0;
  // Of the files that it describes.
  int64_t bytes = 0;
  // ListParts gives only its size.
  std::string definition;
  int64_t definition_size = 0;
};

int64_t InsertRun(Connection& db, const RunRecord& run, std::chrono::seconds lifetime);
// Waits for the tasks that are being published, and keeps others out. Nothing if it is gone or
// expired.
std::optional<RunRecord> LockRun(Connection& db, int64_t id);
bool RunExists(Connection& db, int64_t id);
void DeleteRun(Connection& db, int64_t id);
// Those that have expired or lost their table, unless they are locked.
void DeleteAbandonedRuns(Connection& db);

// Starts the run's lifetime anew. Returns false, without waiting, if it is gone, expired or locked.
bool ReplaceTask(Connection& db, int64_t run, const std::string& task,
                 const std::vector<PartRecord>& parts);
// Sorted.
std::vector<std::string> ListTasks(Connection& db, int64_t run);
// Sorted by target and task, so that a merge does not depend on which task finished first.
std::vector<PartRecord> ListParts(Connection& db, int64_t run);
std::vector<std::string> ReadParts(Connection& db, const std::vector<int64_t>& ids);
// Needs the run's lock.
void RewritePart(Connection& db, int64_t id, const std::string& definition);

}  // namespace statstore::storage
