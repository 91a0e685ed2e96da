#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "estimator/sql/lexer.h"

namespace statstore::estimator {

// The statements of a .sql file, in order, without their semicolons. Pieces that hold only
// comments are dropped. A file without semicolons whose lines are each a whole query has one
// statement per line. Never throws: a malformed statement is reported when it is estimated.
std::vector<std::string> SplitSqlScript(std::string_view script,
                                        Dialect dialect = Dialect::kDefault);

}  // namespace statstore::estimator
