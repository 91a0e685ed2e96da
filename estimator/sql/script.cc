#include "estimator/sql/script.h"

#include <optional>

#include "common/error.h"
#include "common/text.h"
#include "estimator/sql/syntax_tree.h"

namespace statstore::estimator {
namespace {

bool ParsesAlone(std::string_view line, Dialect dialect) {
  try {
    return static_cast<bool>(SyntaxTree(line, dialect).Statement());
  } catch (const Error&) {
    return false;
  }
}

// Nothing unless every line that holds more than a comment is a whole query.
std::optional<std::vector<std::string>> OneQueryPerLine(std::string_view script, Dialect dialect) {
  std::vector<std::string> queries;
  for (const std::string_view line : Split(script, '\n')) {
    const auto first = SqlLexer(line, dialect).Next();
    if (!first) continue;
    const std::string_view query = Trim(line.substr(first->offset));
    // PostgreSQL's grammar accepts a SELECT of nothing, which here starts a longer query.
    if (!(first->Is("select") || first->Is("with")) || EqualsIgnoreCase(query, "select") ||
        !ParsesAlone(query, dialect)) {
      return std::nullopt;
    }
    queries.emplace_back(query);
  }
  return queries;
}

}  // namespace

std::vector<std::string> SplitSqlScript(std::string_view script, Dialect dialect) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (script.starts_with(kByteOrderMark)) script.remove_prefix(kByteOrderMark.size());

  std::vector<std::string> statements;
  size_t start = std::string_view::npos;
  const auto finish = [&](size_t end) {
    if (start < end) statements.emplace_back(Trim(script.substr(start, end - start)));
    start = std::string_view::npos;
  };
  bool has_semicolon = false;
  SqlLexer lexer(script, dialect);
  while (const auto token = lexer.Next()) {
    if (token->Is(";")) {
      has_semicolon = true;
      finish(token->offset);
    } else {
      start = std::min(start, token->offset);
    }
  }
  finish(script.size());
  return has_semicolon ? statements : OneQueryPerLine(script, dialect).value_or(statements);
}

}  // namespace statstore::estimator
