// Hive's ANALYZE and DESCRIBE statements.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "analyze/collect/recipe.h"

namespace statstore::cli {

struct StatementTarget {
  // "table", "database.table" or "catalog.database.table", in lower case.
  std::string table;
  std::vector<wire::PartitionTerm> partition;
};

struct AnalyzeStatement : StatementTarget {
  analyze::Level level = analyze::Level::kRows;
  // In lower case. None for all.
  std::vector<std::string> columns;
};

struct DescribeStatement : StatementTarget {
  enum class Style { kColumns, kExtended, kFormatted };
  Style style = Style::kColumns;
  std::optional<std::string> column;
};

// It is parsed by the server.
struct QueryStatement {};

using Statement = std::variant<AnalyzeStatement, DescribeStatement, QueryStatement>;

// Throws kInvalidInput, saying what was expected and where.
Statement ParseStatement(std::string_view sql);

}  // namespace statstore::cli
