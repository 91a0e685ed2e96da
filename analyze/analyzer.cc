#include "analyze/analyzer.h"

#include "analyze/new_partitions.h"
#include "analyze/page_run.h"
#include "analyze/puffin_step.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

void RegisterNewPartitions(const RunContext& run, const TableRequest& request,
                           const std::string& name) {
  const NewPartitions found = AddNewPartitions(run.client, run.file_systems, request.plan);
  for (const std::string& misfit : found.misfits) {
    run.observer.Noted(
        name, "",
        fmt::format("{} is not added, as it names no value of the partition key", misfit));
  }
  const int64_t added = std::ssize(found.partitions);
  run.report.added_partitions += added;
  if (added > 0)
    run.observer.Noted(name, "", fmt::format("added {} partition{}", added, added == 1 ? "" : "s"));
}

// Returns its plan if its distinct counts are to be committed to it.
std::optional<wire::AnalysisPlan> AnalyzeTable(const RunContext& run, const TableRequest& request,
                                               const std::string& name) {
  if (request.add_partitions) RegisterNewPartitions(run, request, name);
  const Report before = run.report;
  bool first_page = true;
  bool partitioned = false;
  std::optional<wire::AnalysisPlan> for_puffin;
  wire::AnalysisPlanRequest with_pieces = request.plan;
  with_pieces.with_pieces = true;
  ForEachPlanPage(run.client, with_pieces, [&](wire::AnalysisPlan plan) {
    const bool has_targets = !plan.targets.empty();
    partitioned = !plan.table.partitionKeys.empty();
    if (request.only_written && partitioned) {
      std::erase_if(plan.targets, std::mem_fn(&wire::AnalysisTarget::current));
    }
    if (request.puffin) plan.table.parameters[kPuffinParameter] = "true";
    PageRun page(run, request, plan);
    if (std::exchange(first_page, false)) {
      for (const std::string& note : page.recipe().notes) run.observer.Noted(name, "", note);
      if (!has_targets) {
        run.observer.Noted(
            name, "",
            "the catalog lists no partitions of it; --add_partitions registers its directories");
      }
      if (request.puffin && page.recipe().theta.empty() && !request.if_supported) {
        run.observer.Noted(name, "",
                           "--puffin is only for the sampled columns of an Iceberg table");
      }
    }
    page.Run();
    const bool is_news = !request.only_written || run.report.scanned > before.scanned;
    if (!page.recipe().theta.empty() && is_news) for_puffin = plan;
    return !run.ShouldStop();
  });
  if (run.ShouldStop() || (!partitioned && run.report.failed > before.failed)) return std::nullopt;
  if (!run.settings.with_totals) return for_puffin;
  wire::TotalsRequest table;
  table.database = Lower(request.plan.database);
  table.table = Lower(request.plan.table);
  table.__set_catalog(request.plan.catalog);
  run.publisher.FinishTable(table);
  return for_puffin;
}

// A failure is the table's, unless the server is away.
void OnTable(const RunContext& run, const TableRequest& request,
             const std::function<void(const std::string&)>& work) {
  const std::string name = Lower(request.plan.database + "." + request.plan.table);
  try {
    work(name);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kUnavailable && !run.client.connected()) throw;
    if (error.code() == ErrorCode::kUnsupported && request.if_supported) {
      run.observer.Noted(name, "", fmt::format("skipped: {}", error.what()));
    } else {
      ++run.report.failed;
      run.observer.Failed(name, "", error.what());
    }
  }
}

}  // namespace

Report Analyze(Client& client, FileSystems& file_systems, const std::vector<TableRequest>& tables,
               const Settings& settings, Observer& observer) {
  Report report;
  Publisher publisher(client, observer, report, settings.reliable);
  const RunContext run{client, file_systems, settings, observer, report, publisher};
  std::vector<std::pair<const TableRequest*, wire::AnalysisPlan>> for_puffin;
  for (const TableRequest& request : tables) {
    if (run.ShouldStop()) break;
    OnTable(run, request, [&](const std::string& name) {
      if (auto plan = AnalyzeTable(run, request, name))
        for_puffin.emplace_back(&request, std::move(*plan));
    });
  }
  if (run.ShouldStop()) {
    publisher.Abort();
    return report;
  }
  publisher.Commit();
  for (const auto& entry : for_puffin) {
    OnTable(run, *entry.first, [&](const std::string& name) {
      const auto file = FinishWithPuffin(client, file_systems, entry.second);
      if (file) observer.Noted(name, "", "committed its distinct counts as " + file->ToString());
    });
  }
  return report;
}

}  // namespace statstore::analyze
