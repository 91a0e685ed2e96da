#include "estimator/model/synopsis/computing.h"

#include <algorithm>

#include "common/call_context.h"
#include "estimator/expr/formula.h"
#include "estimator/model/synopsis/constants.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

Datum DatumOf(const CodedColumn& column, size_t code) {
  if (code == column.dictionary.size()) return {};
  Datum datum = Datum::Of(*column.dictionary[code], column.type);
  if (!column.rests.empty() && IsAbbreviated(datum.text)) {
    datum.text.replace(kAbbreviatedPrefix, std::string::npos, column.rests[code]);
  }
  return datum;
}

}  // namespace

bool NeedsWholeText(const Expr& expr) {
  return AnyPart(expr, [](const Expr& part) {
    if (part.op != ExprOp::kLike) return part.op == ExprOp::kCall || part.op == ExprOp::kCast;
    const std::string& pattern = part.args[1].value.text;
    return !pattern.ends_with('%') || pattern.find('%') + 1 < pattern.size() ||
           pattern.size() > kAbbreviatedPrefix;
  });
}

bool HasAbbreviations(const CodedColumn& column) {
  return std::ranges::any_of(column.dictionary, [](const Cell* cell) {
    const auto* text = std::get_if<std::string>(cell);
    return text != nullptr && IsAbbreviated(*text);
  });
}

bool ComputeEach(const Expr& expr, std::span<const CodedColumn> columns, std::optional<size_t> rows,
                 const std::function<void(const Datum&)>& take) {
  constexpr size_t kRowsBetweenChecks = 1'024;
  const size_t count = rows ? *rows : columns[0].dictionary.size() + 1;
  const auto lacks_rests = [](const CodedColumn& column) {
    return column.rests.empty() && HasAbbreviations(column);
  };
  if (count * CountTerms(expr) > kMostEvaluationSteps ||
      (NeedsWholeText(expr) && std::ranges::any_of(columns, lacks_rests))) {
    return false;
  }
  const std::optional<Formula> formula = Formula::Of(FoldConstants(expr));
  if (!formula) return false;
  std::vector<Datum> values(columns.size());
  for (size_t i = 0; i < count; ++i) {
    if (i % kRowsBetweenChecks == 0) CallContext::Current().Check();
    for (size_t j = 0; j < columns.size(); ++j) {
      values[j] = DatumOf(columns[j], rows ? columns[j].codes[i] : i);
    }
    take((*formula)(values));
  }
  return true;
}

}  // namespace statstore::estimator
