#include "analyze/analyzer.h"

#include <future>

#include "analyze/publisher.h"
#include "analyze/result_queue.h"
#include "analyze/survey.h"
#include "common/text.h"
#include "warehouse/path_names.h"

namespace statstore::analyze {
namespace {

using Outcome = wire::AnalysisOutcome;

// How long finished partitions wait for company, and how often progress is shown.
constexpr std::chrono::milliseconds kPublishInterval{200};

struct RunContext {
  Client& client;
  FileSystems& file_systems;
  const Settings& settings;
  Observer& observer;
  Report& report;
  Publisher& publisher;

  bool ShouldStop() const {
    report.interrupted = settings.interrupted != nullptr && *settings.interrupted;
    return report.interrupted || (settings.reliable && report.failed > 0);
  }
};

std::vector<std::optional<Cell>> KeyValuesOf(const Recipe& recipe, std::string_view partition) {
  const std::vector<std::string_view> segments = Split(partition, '/');
  std::vector<std::optional<Cell>> values(recipe.partition_keys.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string text = UnescapePathName(segments.at(i).substr(segments[i].find('=') + 1));
    if (text == kDefaultPartition) continue;
    values[i] = ParseCell(text, ColumnType::Parse(recipe.partition_keys[i].type).value());
  }
  return values;
}

// Analyzes the targets of one page of a plan.
class PageRun {
 public:
  PageRun(const RunContext& run, const TableRequest& request, const wire::AnalysisPlan& plan)
      : run_(run),
        request_(request),
        plan_(plan),
        table_(plan.table.dbName + "." + plan.table.tableName),
        surveyed_(Survey(run.file_systems, plan)),
        recipe_(Recipe::For(plan, request.level, request.columns, request.groups)),
        columns_digest_(recipe_.ColumnsDigest()),
        synopsis_digest_(recipe_.SynopsisDigest()) {
    outgoing_.database = plan.table.dbName;
    outgoing_.table = plan.table.tableName;
    outgoing_.__set_catalog(plan.table.catName);
    outgoing_.table_id = plan.table_id;
    outgoing_.table_version = plan.table_version;
    outgoing_.groups = request.groups;
  }

  const Recipe& recipe() const { return recipe_; }

  void Run() {
    for (size_t i = 0; i < surveyed_.size(); ++i) Decide(i);
    Flush();
    if (jobs_.empty() || run_.ShouldStop()) return;
    SetShares();
    Observer::Progress progress{.partitions = std::ssize(jobs_)};
    for (const ScanJob& job : jobs_) progress.bytes += job.listing.TotalBytes();

    ScanControl control;
    ResultQueue queue;
    std::future<void> scanning = std::async(std::launch::async, [&] {
      const Closing closing{queue, control};
      ScanJobs(run_.file_systems, recipe_, jobs_, run_.settings.resources, control,
               [&](size_t job, ScanResult scan) { queue.Push(Conclude(job, std::move(scan))); });
    });
    const Closing closing{queue, control};
    while (auto items = queue.Take(kPublishInterval)) {
      for (ResultQueue::Item& item : *items) Accept(std::move(item));
      if (run_.ShouldStop()) control.stop = true;
      Flush();
      progress.partitions_done += std::ssize(*items);
      progress.bytes_done = control.bytes_done;
      run_.observer.Progressed(table_, progress);
    }
    scanning.get();
  }

 private:
  // Releases the other side, however this one ends.
  struct Closing {
    ResultQueue& queue;
    ScanControl& control;
    ~Closing() {
      control.stop = true;
      queue.Close();
    }
  };

  wire::AnalysisResult ResultFor(size_t target, Outcome::type outcome) const {
    const Listing& listing = surveyed_[target].listing.value();
    wire::AnalysisResult result;
    result.name = plan_.targets[target].name;
    result.outcome = outcome;
    result.digests.files = surveyed_[target].digest;
    result.files = std::ssize(listing.files);
    result.bytes = listing.TotalBytes();
    return result;
  }

  void Decide(size_t index) {
    const wire::AnalysisTarget& target = plan_.targets[index];
    const SurveyedTarget& found = surveyed_[index];
    const wire::AnalysisDigests& analyzed = target.analyzed;
    if (found.failure) {
      Fail(target.name, *found.failure);
    } else if (recipe_.level == Level::kListing) {
      Accept({ResultFor(index, Outcome::LISTED)});
    } else if (!found.layout) {
      if (request_.if_supported && target.name.empty()) {
        throw Error(ErrorCode::kUnsupported, "{}", found.unreadable_format);
      }
      Fail(target.name, found.unreadable_format);
    } else if (!request_.force && analyzed.files == found.digest &&
               analyzed.columns == columns_digest_ &&
               (synopsis_digest_.empty() || analyzed.synopsis == synopsis_digest_)) {
      ++run_.report.skipped;
      if (!target.current) outgoing_.results.push_back(ResultFor(index, Outcome::UNCHANGED));
    } else {
      jobs_.push_back({found.layout, found.listing.value(), KeyValuesOf(recipe_, target.name)});
      target_of_job_.push_back(index);
    }
  }

  // The partitions outside this page are taken to be like those in it.
  void SetShares() {
    double bytes = 1;
    for (const SurveyedTarget& target : surveyed_) {
      if (target.listing) bytes += static_cast<double>(target.listing->TotalBytes());
    }
    const auto partitions = static_cast<double>(std::max<int64_t>(plan_.partition_count, 1));
    const double mean = bytes / static_cast<double>(surveyed_.size());
    for (ScanJob& job : jobs_) {
      const double size = std::max(static_cast<double>(job.listing.TotalBytes()) / mean, 1.0);
      job.share = std::min(size / partitions, 1.0);
    }
  }

  // Runs on the scanning threads.
  ResultQueue::Item Conclude(size_t job, ScanResult scan) const {
    const size_t target = target_of_job_[job];
    if (scan.failure) return {ResultFor(target, Outcome::UNREADABLE), scan.failure};
    wire::AnalysisResult result = ResultFor(target, Outcome::SCANNED);
    result.digests.columns = columns_digest_;
    result.digests.synopsis = synopsis_digest_;
    result.rows = scan.totals.rows;
    result.raw_bytes = scan.totals.raw_bytes;
    for (size_t i = 0; i < recipe_.fields.size(); ++i) {
      result.columns.push_back(
          ColumnToWire(recipe_.fields[i], std::move(scan.collected.columns[i])));
    }
    result.synopsis = scan.collected.synopsis.SerializeWithinLimit();
    result.partial = recipe_.level == Level::kRows || !request_.columns.empty();
    result.unsettled = FilesChanged(run_.file_systems, surveyed_[target]);
    return {std::move(result)};
  }

  void Fail(const std::string& partition, const std::string& cause) {
    ++run_.report.failed;
    run_.observer.Failed(table_, partition, cause);
  }

  void Accept(ResultQueue::Item item) {
    if (item.failure) {
      Fail(item.result.name, *item.failure);
    } else {
      ++run_.report.scanned;
      run_.report.rows += item.result.rows;
    }
    outgoing_.results.push_back(std::move(item.result));
  }

  void Flush() {
    std::ranges::sort(outgoing_.results, {}, &wire::AnalysisResult::name);
    run_.publisher.Publish(outgoing_);
    outgoing_.results.clear();
  }

  const RunContext& run_;
  const TableRequest& request_;
  const wire::AnalysisPlan& plan_;
  const std::string table_;
  const std::vector<SurveyedTarget> surveyed_;
  const Recipe recipe_;
  const std::string columns_digest_;
  const std::string synopsis_digest_;
  std::vector<ScanJob> jobs_;
  std::vector<size_t> target_of_job_;
  wire::PublishRequest outgoing_;
};

void AnalyzeTable(const RunContext& run, const TableRequest& request, const std::string& name) {
  const int64_t failed_before = run.report.failed;
  bool first_page = true;
  bool partitioned = false;
  ForEachPlanPage(run.client, request.plan, [&](const wire::AnalysisPlan& plan) {
    PageRun page(run, request, plan);
    partitioned = !plan.table.partitionKeys.empty();
    if (std::exchange(first_page, false)) {
      for (const std::string& note : page.recipe().notes) run.observer.Noted(name, "", note);
      if (plan.targets.empty()) {
        run.observer.Noted(name, "", "the catalog lists no partitions of it");
      }
    }
    page.Run();
    return !run.ShouldStop();
  });
  if (run.ShouldStop() || (!partitioned && run.report.failed > failed_before)) return;
  wire::TotalsRequest table;
  table.database = Lower(request.plan.database);
  table.table = Lower(request.plan.table);
  table.__set_catalog(request.plan.catalog);
  run.publisher.FinishTable(table);
}

}  // namespace

Report Analyze(Client& client, FileSystems& file_systems, const std::vector<TableRequest>& tables,
               const Settings& settings, Observer& observer) {
  Report report;
  Publisher publisher(client, observer, report, settings.reliable);
  const RunContext run{client, file_systems, settings, observer, report, publisher};
  for (const TableRequest& request : tables) {
    if (run.ShouldStop()) break;
    const std::string name = Lower(request.plan.database + "." + request.plan.table);
    try {
      AnalyzeTable(run, request, name);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kUnavailable && !client.connected()) throw;
      if (error.code() == ErrorCode::kUnsupported && request.if_supported) {
        observer.Noted(name, "", fmt::format("skipped: {}", error.what()));
      } else {
        ++report.failed;
        observer.Failed(name, "", error.what());
      }
    }
  }
  if (!run.ShouldStop()) publisher.Commit();
  return report;
}

}  // namespace statstore::analyze
