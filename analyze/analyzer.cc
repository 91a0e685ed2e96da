#include "analyze/analyzer.h"

#include <future>

#include "analyze/publisher.h"
#include "analyze/result_queue.h"
#include "analyze/targets.h"
#include "common/text.h"
#include "stats/partition_name.h"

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

// Analyzes the targets of one page of a plan.
class PageRun {
 public:
  PageRun(const RunContext& run, const TableRequest& request, const wire::AnalysisPlan& plan)
      : run_(run),
        request_(request),
        plan_(plan),
        table_(plan.table.dbName + "." + plan.table.tableName),
        format_(OpenFormat(run.file_systems, plan)),
        surveyed_(Survey(*format_, plan)),
        recipe_(
            Recipe::For(plan, format_->columns(), request.level, request.columns, request.groups)),
        digests_(recipe_.Digests()),
        shares_(SharesOfTable(plan, surveyed_)) {}

  const Recipe& recipe() const { return recipe_; }

  void Run() {
    for (size_t i = 0; i < surveyed_.size(); ++i) Sort(i);
    Flush();
    if (jobs_.empty() || run_.ShouldStop()) return;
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
    return ListedResult(plan_.targets[target].name, surveyed_[target], outcome);
  }

  void Sort(size_t index) {
    using enum Decision::Step;
    const wire::AnalysisTarget& target = plan_.targets[index];
    const TargetFiles& found = surveyed_[index];
    Report& report = run_.report;
    report.empty_table |= target.name.empty() && found.listing && found.listing->files.empty();
    Decision decision = Decide(request_, digests_, target, found);
    if (decision.step == kFail) Fail(target.name, decision.failure);
    if (decision.step == kList) ++report.scanned;
    if (decision.step == kSkip) ++report.skipped;
    if (decision.step == kPostpone) ++report.postponed;
    if (decision.step == kScan) {
      jobs_.push_back({found.layout, found.listing.value(),
                       PartitionCells(plan_.table.partitionKeys, target.name), shares_[index]});
      target_of_job_.push_back(index);
    } else if (decision.result) {
      outgoing_.push_back(std::move(*decision.result));
    }
  }

  // Runs on the scanning threads.
  ResultQueue::Item Conclude(size_t job, ScanResult scan) const {
    const size_t target = target_of_job_[job];
    if (scan.failure) return {ResultFor(target, Outcome::UNREADABLE), scan.failure};
    wire::AnalysisResult result = ResultFor(target, Outcome::SCANNED);
    AddScan(recipe_, digests_, std::move(scan), result);
    result.partial = recipe_.level == Level::kRows || !request_.columns.empty();
    const TargetFiles now = format_->List(plan_.targets[target]);
    NoteIfChanged(&now, result);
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
    outgoing_.push_back(std::move(item.result));
  }

  void Flush() {
    std::ranges::sort(outgoing_, {}, &wire::AnalysisResult::name);
    run_.publisher.Publish(plan_, request_.groups, std::exchange(outgoing_, {}));
  }

  const RunContext& run_;
  const TableRequest& request_;
  const wire::AnalysisPlan& plan_;
  const std::string table_;
  const std::unique_ptr<TableFormat> format_;
  const std::vector<TargetFiles> surveyed_;
  const Recipe recipe_;
  const RecipeDigests digests_;
  const std::vector<double> shares_;
  std::vector<ScanJob> jobs_;
  std::vector<size_t> target_of_job_;
  std::vector<wire::AnalysisResult> outgoing_;
};

void AnalyzeTable(const RunContext& run, const TableRequest& request, const std::string& name) {
  const int64_t failed_before = run.report.failed;
  bool first_page = true;
  bool partitioned = false;
  ForEachPlanPage(run.client, request.plan, [&](wire::AnalysisPlan plan) {
    const bool has_targets = !plan.targets.empty();
    partitioned = !plan.table.partitionKeys.empty();
    if (request.only_written && partitioned) {
      std::erase_if(plan.targets, std::mem_fn(&wire::AnalysisTarget::current));
    }
    PageRun page(run, request, plan);
    if (std::exchange(first_page, false)) {
      for (const std::string& note : page.recipe().notes) run.observer.Noted(name, "", note);
      if (!has_targets) {
        run.observer.Noted(name, "", "the catalog lists no partitions of it");
      }
    }
    page.Run();
    return !run.ShouldStop();
  });
  if (run.ShouldStop() || (!partitioned && run.report.failed > failed_before)) return;
  if (!run.settings.with_totals) return;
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
  if (run.ShouldStop()) {
    publisher.Abort();
  } else {
    publisher.Commit();
  }
  return report;
}

}  // namespace statstore::analyze
