#include "cli/script.h"

#include "common/error.h"
#include "common/small_file.h"
#include "estimator/sql/script.h"

namespace statstore::cli {

std::vector<std::string> ReadStatements(const std::string& path, estimator::Dialect dialect) {
  constexpr size_t kMostMebibytes = 64;
  std::vector<std::string> statements =
      estimator::SplitSqlScript(ReadTextFile(path, kMostMebibytes), dialect);
  if (statements.empty()) throw Error(ErrorCode::kInvalidInput, "{} holds no query", path);
  return statements;
}

}  // namespace statstore::cli
