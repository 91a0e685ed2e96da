#include "estimator/plan/view.h"

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include "common/base64.h"
#include "common/error.h"
#include "common/text.h"
#include "estimator/plan/parser.h"

namespace statstore::estimator {
namespace {

// Trino keeps a view as JSON in Base64, inside a comment. Nothing for any other text.
std::optional<std::string_view> EncodedByTrino(std::string_view text) {
  constexpr std::string_view kEnd = " */";
  for (const std::string_view start : {"/* Presto View: ", "/* Presto Materialized View: "}) {
    if (text.starts_with(start) && text.substr(start.size()).ends_with(kEnd)) {
      return text.substr(start.size(), text.size() - start.size() - kEnd.size());
    }
  }
  return std::nullopt;
}

ViewDefinition ReadTrinoView(std::string_view encoded, const TableSchema& view) {
  std::string bytes;
  boost::json::error_code error;
  const boost::json::value json =
      DecodeBase64(encoded, bytes) ? boost::json::parse(bytes, error) : nullptr;
  const auto text_at = [&](const std::string& pointer) -> std::optional<std::string> {
    const boost::json::value* found = json.find_pointer(pointer, error);
    return found != nullptr && found->is_string() ? std::optional<std::string>(found->get_string())
                                                  : std::nullopt;
  };
  const auto sql = text_at("/originalSql");
  if (!sql) throw Error(ErrorCode::kInvalidInput, "Trino's definition of it is damaged");
  ViewDefinition definition{ParseQuery(*sql, Dialect::kTrino),
                            Lower(text_at("/schema").value_or(view.database))};
  while (const auto name = text_at(fmt::format("/columns/{}/name", definition.columns.size()))) {
    definition.columns.push_back(Lower(*name));
  }
  return definition;
}

}  // namespace

std::string ChooseViewText(const std::string& original, const std::string& expanded) {
  return expanded.empty() || EncodedByTrino(original) ? original : expanded;
}

ViewDefinition ViewDefinition::Of(const TableSchema& view) {
  const std::string& text = view.view_sql.value();
  if (const auto encoded = EncodedByTrino(text)) return ReadTrinoView(*encoded, view);
  ViewDefinition definition{ParseQuery(text), view.database};
  for (const TableSchema::Column& column : view.columns) definition.columns.push_back(column.name);
  return definition;
}

}  // namespace statstore::estimator
