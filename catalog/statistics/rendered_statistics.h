#pragma once

#include "catalog/cache/renderer.h"
#include "catalog/statistics/statistics_reads.h"

namespace statstore::catalog {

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
