#pragma once

#include <optional>
#include <vector>

#include "analyze/analyzer.h"
#include "analyze/temp_file.h"

namespace statstore::analyze {

// Sends results to the server, at once or all at the end. For one thread.
class Publisher {
 public:
  // If `deferred`, results wait in a temporary file until Commit.
  Publisher(Client& client, Observer& observer, Report& report, bool deferred)
      : client_(client), observer_(observer), report_(report), deferred_(deferred) {}

  void Publish(const wire::PublishRequest& request);
  // Reports the table's totals once its results are stored.
  void FinishTable(const wire::TotalsRequest& table);
  void Commit();

 private:
  // The size of a request in the file, or the end of a table.
  using Step = std::variant<size_t, wire::TotalsRequest>;

  void Send(const wire::PublishRequest& request);

  Client& client_;
  Observer& observer_;
  Report& report_;
  bool deferred_;
  std::optional<TempFile> file_;
  std::vector<Step> steps_;
};

// The statistics as the server takes them.
wire::AnalyzedColumn ColumnToWire(const SynopsisField& field, CollectedColumn column);

}  // namespace statstore::analyze
