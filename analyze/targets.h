// The steps from a plan's targets to their results, wherever the files are read.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analyze/scanner.h"
#include "analyze/survey.h"

namespace statstore::analyze {

// Whether a scan would find what is stored for the target.
bool IsAnalyzedAlready(const wire::AnalysisTarget& target, const SurveyedTarget& found,
                       const RecipeDigests& recipe);

// Each target's part of the table. The partitions outside this page are taken to be like those in
// it.
std::vector<double> SharesOfTable(const wire::AnalysisPlan& plan,
                                  const std::vector<SurveyedTarget>& surveyed);

// All that the listing tells.
wire::AnalysisResult ListedResult(const std::string& name, const SurveyedTarget& found,
                                  wire::AnalysisOutcome::type outcome);

// Adds what a scan found.
void AddScan(const Recipe& recipe, const RecipeDigests& digests, ScanResult scan,
             wire::AnalysisResult& result);

}  // namespace statstore::analyze
