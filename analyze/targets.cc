#include "analyze/targets.h"

#include "stats/analyzed_column.h"

namespace statstore::analyze {
namespace {

bool IsAnalyzedAlready(const wire::AnalysisTarget& target, const TargetFiles& found,
                       const RecipeDigests& recipe) {
  const wire::AnalysisDigests& analyzed = target.analyzed;
  return analyzed.files == found.digest && analyzed.columns == recipe.columns &&
         (recipe.synopsis.empty() || analyzed.synopsis == recipe.synopsis);
}

bool IsBeingWritten(const Listing& listing, std::chrono::duration<double> settle) {
  const auto age = std::chrono::system_clock::now().time_since_epoch() -
                   std::chrono::nanoseconds(listing.LastModified());
  return std::chrono::abs(age) < settle;
}

void AddDoubt(const Doubt& added, wire::AnalysisResult& result) {
  Doubt doubt{result.doubt, result.hive_may_differ};
  doubt.Add(added);
  result.doubt = doubt.reason;
  result.hive_may_differ = doubt.hive_may_differ;
}

}  // namespace

Decision Decide(const TableRequest& request, const RecipeDigests& recipe,
                const wire::AnalysisTarget& target, const TargetFiles& found) {
  using enum Decision::Step;
  using Outcome = wire::AnalysisOutcome;
  const auto telling = [&](Decision::Step step, Outcome::type outcome) {
    return Decision{.step = step, .result = ListedResult(target.name, found, outcome)};
  };
  if (found.failure) return {kFail, *found.failure};
  if (request.level == Level::kListing) return telling(kList, Outcome::LISTED);
  if (!found.layout) {
    if (request.if_supported && target.name.empty())
      throw Error(ErrorCode::kUnsupported, "{}", found.unreadable_format);
    return {kFail, found.unreadable_format};
  }
  if (!request.force && IsAnalyzedAlready(target, found, recipe)) {
    return target.current ? Decision{kSkip} : telling(kSkip, Outcome::UNCHANGED);
  }
  if (IsBeingWritten(found.listing.value(), request.settle)) {
    return target.current ? telling(kPostpone, Outcome::UNREADABLE) : Decision{kPostpone};
  }
  const bool is_new_table =
      target.name.empty() && found.listing->files.empty() && !target.__isset.analyzed;
  return is_new_table && request.await_first_file ? Decision{kSkip}
                                                  : telling(kScan, Outcome::SCANNED);
}

std::vector<double> SharesOfTable(const wire::AnalysisPlan& plan,
                                  const std::vector<TargetFiles>& surveyed) {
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

wire::AnalysisResult ListedResult(const std::string& name, const TargetFiles& found,
                                  wire::AnalysisOutcome::type outcome) {
  const Listing& listing = found.listing.value();
  wire::AnalysisResult result;
  result.name = name;
  result.outcome = outcome;
  result.digests.files = found.digest;
  result.files = std::ssize(listing.files);
  result.bytes = listing.TotalBytes();
  AddDoubt(found.doubt, result);
  return result;
}

void AddScan(const Recipe& recipe, const RecipeDigests& digests, ScanResult scan,
             wire::AnalysisResult& result) {
  result.outcome = wire::AnalysisOutcome::SCANNED;
  result.digests.columns = digests.columns;
  result.digests.synopsis = digests.synopsis;
  result.rows = scan.totals.rows;
  result.raw_bytes = scan.totals.raw_bytes;
  AddDoubt(scan.doubt, result);
  for (size_t i = 0; i < recipe.fields.size(); ++i) {
    CollectedColumn& column = scan.collected.columns[i];
    result.columns.push_back(StatsToAnalyzed<wire::AnalyzedColumn>(
        recipe.fields[i].name, recipe.fields[i].type, std::move(column.stats), column.answerable));
  }
  result.synopsis = scan.collected.synopsis.SerializeWithinLimit();
}

void NoteIfChanged(const TargetFiles* now, wire::AnalysisResult& result) {
  result.unsettled = now == nullptr || now->failure || now->digest != result.digests.files;
}

}  // namespace statstore::analyze
