#pragma once

#include "cli/commands.h"
#include "cli/statements.h"

namespace statstore::cli {

// Prints a table, partition or column under the headings that Hive uses.
void RunDescribeStatement(const Invocation& invocation, const DescribeStatement& statement);

}  // namespace statstore::cli
