#include "analyze/puffin_step.h"

#include "analyze/pieces.h"
#include "analyze/run.h"
#include "analyze/targets.h"
#include "stats/digest.h"

namespace statstore::analyze {
namespace {

// To the server, the commit is one like any other.
void ConfirmAnalysis(Client& client, FileSystems& file_systems, const wire::Table& table) {
  const wire::AnalysisPlan plan = client.PlanAnalysis(RequestFor(table));
  const wire::AnalysisTarget& target = plan.targets.at(0);
  const TargetFiles now = OpenFormat(file_systems, plan)->Glance(target);
  if (target.current || now.failure || now.digest != target.analyzed.files) return;
  Run run = Run::Open(client, plan, {}, /*reliable=*/true);
  run.commit.targets = {ListedResult(target.name, now, wire::AnalysisOutcome::UNCHANGED)};
  CommitRuns(client, {&run, 1});
}

}  // namespace

std::optional<Location> FinishWithPuffin(Client& client, FileSystems& file_systems,
                                         wire::AnalysisPlan analyzed) {
  wire::AnalysisPlanRequest request = RequestFor(analyzed.table);
  request.with_pieces = request.with_theta = true;
  const wire::AnalysisPlan now = client.PlanAnalysis(request);
  if (now.table_id != analyzed.table_id) return std::nullopt;
  analyzed.targets = now.targets;
  // Another run may have stored pieces since, in which a name stands for another column.
  const std::string layout =
      DigestOf(OpenFormat(file_systems, analyzed)->LayoutOf(analyzed.table.sd).Signature());
  for (const wire::StoredPiece& piece : analyzed.targets.at(0).pieces) {
    if (!PieceContents::Parse(piece.contents).value_or(PieceContents()).reading.starts_with(layout))
      return std::nullopt;
  }
  std::optional<Location> file = PublishPuffin(client, file_systems, analyzed);
  if (file) ConfirmAnalysis(client, file_systems, analyzed.table);
  return file;
}

}  // namespace statstore::analyze
