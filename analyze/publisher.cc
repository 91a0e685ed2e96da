#include "analyze/publisher.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <algorithm>

namespace statstore::analyze {

using apache::thrift::protocol::TBinaryProtocol;
using apache::thrift::transport::TMemoryBuffer;

void Publisher::Send(const wire::PublishRequest& request) {
  const std::string table = request.database + "." + request.table;
  const wire::PublishResponse response = client_.PublishAnalysis(request);
  for (const wire::AnalysisResult& result : request.results) {
    if (result.outcome == wire::AnalysisOutcome::UNREADABLE) continue;
    if (result.outcome != wire::AnalysisOutcome::UNCHANGED) observer_.Published(table, result);
    if (!std::ranges::binary_search(response.inaccurate, result.name)) continue;
    ++report_.inaccurate;
    observer_.Noted(table, result.name,
                    "it changed during the scan, so its statistics are not marked accurate");
  }
}

void Publisher::Publish(const wire::PublishRequest& request) {
  if (request.results.empty()) return;
  if (!deferred_) {
    Send(request);
    return;
  }
  const auto buffer = std::make_shared<TMemoryBuffer>();
  TBinaryProtocol protocol(buffer);
  request.write(&protocol);
  const std::string bytes = buffer->getBufferAsString();
  if (!file_) file_.emplace();
  file_->Append(bytes);
  steps_.emplace_back(bytes.size());
}

void Publisher::FinishTable(const wire::TotalsRequest& table) {
  if (deferred_) {
    steps_.emplace_back(table);
  } else {
    observer_.Finished(table.database + "." + table.table, client_.GetTableTotals(table));
  }
}

void Publisher::Commit() {
  deferred_ = false;
  int64_t offset = 0;
  for (const Step& step : std::exchange(steps_, {})) {
    if (const auto* table = std::get_if<wire::TotalsRequest>(&step)) {
      FinishTable(*table);
      continue;
    }
    std::vector<uint8_t> bytes(std::get<size_t>(step));
    file_.value().Read(offset, {reinterpret_cast<char*>(bytes.data()), bytes.size()});
    offset += std::ssize(bytes);
    TBinaryProtocol protocol(std::make_shared<TMemoryBuffer>(bytes.data(), bytes.size()));
    wire::PublishRequest request;
    request.read(&protocol);
    Send(request);
  }
}

wire::AnalyzedColumn ColumnToWire(const SynopsisField& field, CollectedColumn column) {
  ColumnStats& stats = column.stats;
  wire::AnalyzedColumn sent;
  sent.name = field.name;
  sent.type = field.type;
  if (stats.low) sent.__set_low(FormatBound(*stats.low, ValueKind::kInteger));
  if (stats.high) sent.__set_high(FormatBound(*stats.high, ValueKind::kInteger));
  sent.nulls = stats.nulls.value();
  if (stats.distinct) sent.__set_distinct(*stats.distinct);
  if (stats.trues) sent.__set_trues(*stats.trues);
  if (stats.falses) sent.__set_falses(*stats.falses);
  if (stats.max_length) sent.__set_max_length(*stats.max_length);
  if (stats.average_length) sent.__set_average_length(*stats.average_length);
  sent.ndv_sketch = std::move(stats.ndv_sketch);
  sent.fine_ndv_sketch = std::move(stats.fine_ndv_sketch);
  sent.kll_sketch = std::move(stats.kll_sketch);
  sent.answerable = column.answerable;
  return sent;
}

}  // namespace statstore::analyze
