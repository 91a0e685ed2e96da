// What the `analyze` command and the ANALYZE and DESCRIBE statements share.
#pragma once

#include <string>
#include <vector>

#include "analyze/analyzer.h"
#include "cli/table_name.h"

namespace statstore::cli {

wire::AnalysisPlanRequest PlanRequestFor(const TableRef& table,
                                         const std::vector<wire::PartitionTerm>& partition = {});

// Prints as it goes, and throws at the end unless everything was analyzed.
void RunAnalysis(const Invocation& invocation, const std::vector<analyze::TableRequest>& tables);

// "numPartitions=4, numFiles=16, numRows=2000, totalSize=16384", as far as they are known.
std::string FormatTotals(const wire::TableTotals& totals);

}  // namespace statstore::cli
