// A column's statistics, for programs and as charts.
#pragma once

#include <string>
#include <vector>

#include "cli/json_output.h"
#include "cli/table_name.h"

namespace statstore::cli {

wire::DescribeRequest DescribeRequestFor(const TableRef& table,
                                         const std::vector<wire::PartitionTerm>& partition = {});

boost::json::object ColumnToJson(const wire::ColumnDescription& column);

// The histogram as one short line, or nothing.
std::string Sparkline(const wire::ColumnDescription& column);
// The first few top values with their shares of `rows`, on one line.
std::string TopValuesLine(const wire::ColumnDescription& column, int64_t rows);
// The histogram and the top values as bar charts, each after an empty line.
std::string DrawColumn(const wire::ColumnDescription& column);

}  // namespace statstore::cli
