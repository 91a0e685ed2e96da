#include "analyze/targets.h"

#include "stats/analyzed_column.h"

namespace statstore::analyze {

bool IsAnalyzedAlready(const wire::AnalysisTarget& target, const SurveyedTarget& found,
                       const RecipeDigests& recipe) {
  const wire::AnalysisDigests& analyzed = target.analyzed;
  return analyzed.files == found.digest && analyzed.columns == recipe.columns &&
         (recipe.synopsis.empty() || analyzed.synopsis == recipe.synopsis);
}

std::vector<double> SharesOfTable(const wire::AnalysisPlan& plan,
                                  const std::vector<SurveyedTarget>& surveyed) {
  std::vector<double> shares(surveyed.size());
  double bytes = 1;
  for (size_t i = 0; i < surveyed.size(); ++i) {
    if (surveyed[i].listing) shares[i] = static_cast<double>(surveyed[i].listing->TotalBytes());
    bytes += shares[i];
  }
  const auto partitions = static_cast<double>(std::max<int64_t>(plan.partition_count, 1));
  const double mean = bytes / static_cast<double>(surveyed.size());
  for (double& share : shares) share = std::min(std::max(share / mean, 1.0) / partitions, 1.0);
  return shares;
}

wire::AnalysisResult ListedResult(const std::string& name, const SurveyedTarget& found,
                                  wire::AnalysisOutcome::type outcome) {
  const Listing& listing = found.listing.value();
  wire::AnalysisResult result;
  result.name = name;
  result.outcome = outcome;
  result.digests.files = found.digest;
  result.files = std::ssize(listing.files);
  result.bytes = listing.TotalBytes();
  return result;
}

void AddScan(const Recipe& recipe, const RecipeDigests& digests, ScanResult scan,
             wire::AnalysisResult& result) {
  result.outcome = wire::AnalysisOutcome::SCANNED;
  result.digests.columns = digests.columns;
  result.digests.synopsis = digests.synopsis;
  result.rows = scan.totals.rows;
  result.raw_bytes = scan.totals.raw_bytes;
  for (size_t i = 0; i < recipe.fields.size(); ++i) {
    CollectedColumn& column = scan.collected.columns[i];
    result.columns.push_back(StatsToAnalyzed<wire::AnalyzedColumn>(
        recipe.fields[i].name, recipe.fields[i].type, std::move(column.stats), column.answerable));
  }
  result.synopsis = scan.collected.synopsis.SerializeWithinLimit();
}

}  // namespace statstore::analyze
