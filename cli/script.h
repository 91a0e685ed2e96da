#pragma once

#include <string>
#include <vector>

#include "estimator/sql/lexer.h"

namespace statstore::cli {

// The statements of a UTF-8 file, or with "-" of standard input. Throws kInvalidInput if there are
// none.
std::vector<std::string> ReadStatements(const std::string& path, estimator::Dialect dialect);

}  // namespace statstore::cli
