// The steps from a plan's targets to their results, wherever the files are read.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analyze/analyzer.h"
#include "analyze/scanner.h"
#include "analyze/survey.h"

namespace statstore::analyze {

// What is to be done about one target.
struct Decision {
  enum class Step {
    kFail,
    kList,      // The listing is all that was asked for.
    kSkip,      // A scan would find what is stored, or nothing at all.
    kPostpone,  // Its files are still being written.
    kScan,
  };
  Step step = Step::kFail;
  std::string failure;
  // What the server must hear of it, if anything. A scan adds to it.
  std::optional<wire::AnalysisResult> result;
};

Decision Decide(const TableRequest& request, const RecipeDigests& recipe,
                const wire::AnalysisTarget& target, const TargetFiles& found);

// Each target's part of the table. The partitions outside this page are taken to be like those in
// it.
std::vector<double> SharesOfTable(const wire::AnalysisPlan& plan,
                                  const std::vector<TargetFiles>& surveyed);

// All that the listing tells.
wire::AnalysisResult ListedResult(const std::string& name, const TargetFiles& found,
                                  wire::AnalysisOutcome::type outcome);

// Adds what a scan found.
void AddScan(const Recipe& recipe, const RecipeDigests& digests, ScanResult scan,
             wire::AnalysisResult& result);

// `now` is a listing from after the scan, or null if the target is gone.
void NoteIfChanged(const TargetFiles* now, wire::AnalysisResult& result);

}  // namespace statstore::analyze
