// What the commands and statements that gather or check statistics share.
#pragma once

#include <string>
#include <vector>

#include "analyze/analyzer.h"
#include "cli/table_name.h"

namespace statstore::cli {

wire::AnalysisPlanRequest PlanRequestFor(const TableRef& table,
                                         const std::vector<wire::PartitionTerm>& partition = {});

// A bare name is a database's, or else that of a table in --database.
std::vector<TableRef> TablesNamed(const Invocation& invocation, const std::string& text);

// With the level and the groups that the flags give.
std::vector<analyze::TableRequest> RequestsFor(const Invocation& invocation,
                                               const std::vector<TableRef>& names);

// The flag is set by SIGINT or SIGTERM. A second signal ends the program at once.
const std::atomic<bool>& CatchInterrupts();

// As Hive names it: "default.t{ds=2013-03-09, hr=11}".
std::string TargetLabel(const std::string& table, const std::string& partition);

// Prints as it goes, and throws at the end unless everything was analyzed.
void RunAnalysis(const Invocation& invocation, const std::vector<analyze::TableRequest>& tables);

// "numPartitions=4, numFiles=16, numRows=2000, totalSize=16384", as far as they are known.
std::string FormatTotals(const wire::TableTotals& totals);

}  // namespace statstore::cli
