#include "analyze/distributed/steps.h"
#include "analyze/formats/file_details.h"
#include "analyze/formats/live_rows.h"
#include "analyze/run.h"
#include "analyze/table_settings.h"
#include "analyze/targets.h"
#include "stats/partition_name.h"

namespace statstore::analyze {
namespace {

ScanJob JobOfPart(const TableFormat& format, const wire::AnalysisPlan& plan,
                  const wire::TargetPart& part) {
  const bool is_share = part.share > 0 && part.share < 1.001;
  if (part.descriptor < 0 || part.descriptor >= std::ssize(plan.descriptors) || !is_share) {
    throw Error(
        ErrorCode::kInvalidInput,
        "the part of '{}' needs a share above 0 and up to 1, and one of the plan's descriptors",
        part.name);
  }
  ScanJob job{
      .layout = std::make_shared<Layout>(format.LayoutOf(plan.descriptors[part.descriptor])),
      .listing = {Location::Parse(part.location), {}, {plan.allowed_roots}},
      .key_values = PartitionCells(plan.table.partitionKeys, part.name),
      .share = std::min(part.share, 1.0)};
  if (!part.__isset.ranges) job.listing = format.ListWritten(job.listing.location);
  for (const wire::FileRange& range : part.ranges) {
    DataFile& file = job.listing.files.emplace_back(DataFile{range.name, range.size});
    if (job.layout->has_snapshots()) file.details = FileDetails::Parse(range.details);
    const bool whole = range.first == 0 && range.limit == range.size;
    if (range.first < 0 || range.limit < range.first || range.limit > range.size ||
        !(whole || IsSplittable(*job.layout, job.listing, file))) {
      throw Error(ErrorCode::kInvalidInput, "cannot read bytes {} to {} of {} on their own",
                  range.first, range.limit, job.listing.PathOf(file));
    }
    job.ranges.push_back({range.first, range.limit});
  }
  return job;
}

}  // namespace

void CollectTask(Client& client, FileSystems& file_systems, const wire::ScanSetup& setup,
                 const wire::ScanTask& task, const Resources& resources) {
  const auto format = OpenFormat(file_systems, setup.plan);
  const Recipe recipe = RecipeFor(setup.plan, *format, setup.basic ? Level::kBasic : Level::kFull);
  const RecipeDigests digests = recipe.Digests();
  std::vector<ScanJob> jobs;
  jobs.reserve(task.parts.size());
  for (const wire::TargetPart& part : task.parts) {
    jobs.push_back(JobOfPart(*format, setup.plan, part));
  }

  std::vector<wire::AnalysisResult> results(jobs.size());
  std::vector<std::optional<std::string>> failures(jobs.size());
  ScanControl control;
  ScanJobs(file_systems, recipe, jobs, resources, control, [&](size_t job, ScanResult scan) {
    failures[job] = scan.failure;
    if (scan.failure) return;
    results[job].name = task.parts[job].name;
    results[job].digests.files = task.parts[job].files_digest;
    results[job].piece = task.parts[job].piece;
    results[job].bytes = jobs[job].Bytes();
    AddScan(recipe, digests, std::move(scan), results[job]);
  });

  std::vector<wire::AnalysisResult> parts;
  for (size_t job = 0; job < jobs.size(); ++job) {
    if (!failures[job]) parts.push_back(std::move(results[job]));
  }
  PublishParts(client, setup.run, task.key, std::move(parts));
  for (const auto& failure : failures) {
    if (failure) throw Error(ErrorCode::kFailed, "{}", *failure);
  }
}

}  // namespace statstore::analyze
