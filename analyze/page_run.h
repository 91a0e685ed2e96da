#pragma once

#include <vector>

#include "analyze/publisher.h"
#include "analyze/result_queue.h"
#include "analyze/targets.h"

namespace statstore::analyze {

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

// Analyzes the targets of one page of a plan. The arguments must outlive it.
class PageRun {
 public:
  PageRun(const RunContext& run, const TableRequest& request, const wire::AnalysisPlan& plan);

  const Recipe& recipe() const { return recipe_; }
  void Run();

 private:
  // A target that waits for its scans.
  struct Pending {
    Outgoing outgoing;
    size_t scans_left = 0;
    std::optional<std::string> failure;
  };
  struct JobOwner {
    size_t target = 0;
    int32_t piece = 0;
  };

  void Sort(size_t index);
  void ScanAll();
  // Runs on the scanning threads.
  ResultQueue::Item Conclude(size_t job, ScanResult scan) const;
  void Accept(ResultQueue::Item item);
  void Finish(size_t target);
  void Fail(const std::string& partition, const std::string& cause);
  void Flush();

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
  std::vector<JobOwner> owners_;
  // By target.
  std::map<size_t, Pending> pending_;
  std::vector<Outgoing> outgoing_;
};

}  // namespace statstore::analyze
