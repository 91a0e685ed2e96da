// Every result reaches the server through a run, whether this process read the files or many did.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyze/collect/recipe.h"
#include "client/client.h"

namespace statstore::analyze {

struct Run {
  // Opens a run on the plan's table.
  static Run Open(Client& client, const wire::AnalysisPlan& plan,
                  const std::vector<ColumnGroup>& groups, bool reliable);
  // One that another process has opened.
  static Run Resume(const wire::AnalysisPlan& plan, wire::RunCommit commit);

  // Names the table.
  wire::OpenRunRequest request;
  wire::RunCommit commit;
};

// Stages the results of scans under the task's key.
void PublishParts(Client& client, int64_t run, const std::string& task,
                  std::vector<wire::AnalysisResult> parts);

// Commits all the runs or none. A target whose parts turn out to be missing becomes UNREADABLE, and
// what is stored of it loses its accuracy flag.
std::vector<wire::RunOutcome> CommitRuns(Client& client, std::span<Run> runs);

}  // namespace statstore::analyze
