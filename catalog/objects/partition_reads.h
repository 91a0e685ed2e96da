// Reads whose results are kept in the caller's own encoding, piece by piece, for as long as each
// piece is true. The callbacks run while the table's image is held, and may run more than once.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "catalog/core/partition_selection.h"
#include "catalog/statistics/statistics_reads.h"

namespace statstore::catalog {

template <typename Value>
struct Renderer {
  // Equal only for renderers that give equal bytes.
  std::string form;
  // Never gives an empty string.
  std::function<std::string(Value&)> render;
};

struct RenderedList {
  size_t count = 0;
  std::string bytes;
};

// As GetPartitions.
RenderedList RenderPartitions(Metastore& metastore, const TableName& table,
                              const PartitionQuery& query,
                              const Renderer<wire::Partition>& renderer);

// As GetTableStatistics.
RenderedList RenderTableStatistics(Metastore& metastore, const StatsQuery& query,
                                   const Renderer<NamedStats>& renderer);

// As GetPartitionStatistics. Each partition's columns follow what `begin` appends for its name and
// their number.
using EntryStart = std::function<void(const std::string& name, size_t columns, std::string& out)>;
RenderedList RenderPartitionStatistics(Metastore& metastore, const StatsQuery& query,
                                       const std::vector<std::string>& partition_names,
                                       const Renderer<NamedStats>& renderer,
                                       const EntryStart& begin);

}  // namespace statstore::catalog
