#include "estimator/plan/generators.h"

#include <algorithm>
#include <cmath>

#include "estimator/expr/formula.h"

namespace statstore::estimator {
namespace {

std::optional<int64_t> LengthOfRange(std::span<const Expr> ends) {
  constexpr long double kLongest = 1e15;
  std::vector<Datum> values;
  for (const Expr& end : ends) values.push_back(Datum::Of(FoldConstants(end).value));
  if (values.size() < 2 || values[0].is_null() || values[0].kind != values[1].kind)
    return std::nullopt;
  const long double step = values.size() > 2 ? values[2].number : 1;
  const long double steps = std::abs((values[1].number - values[0].number) / step);
  return steps < kLongest ? std::optional(static_cast<int64_t>(steps) + 1) : std::nullopt;
}

}  // namespace

bool IsGenerator(std::string_view function) {
  constexpr std::string_view kOuter = "_outer";
  constexpr std::array<std::string_view, 8> kNames = {
      "explode", "posexplode",      "inline",     "stack",
      "unnest",  "generate_series", "json_tuple", "parse_url_tuple"};
  if (function.ends_with(kOuter)) function.remove_suffix(kOuter.size());
  return std::ranges::count(kNames, function) > 0;
}

bool ReadsItsLeft(const Plan& plan) {
  if (const auto* alias = std::get_if<Plan::Alias>(&plan.op)) return ReadsItsLeft(*alias->input);
  const auto* values = std::get_if<Plan::Values>(&plan.op);
  return values != nullptr && values->generator;
}

std::vector<std::string> GeneratedColumns(const Expr& call, size_t count) {
  std::vector<std::string> names = {"col"};
  if (call.name.starts_with("posexplode")) names.insert(names.begin(), "pos");
  names.resize(std::max(names.size(), count));
  return names;
}

bool HasKnownWidth(const Expr& call, const std::set<ColumnId>& maps) {
  if (call.name == "generate_series") return true;
  const auto may_be_map = [&](const Expr& part) {
    return part.is_column() ? maps.contains(part.column)
                            : part.name.find("map") != std::string::npos;
  };
  return (call.name.find("explode") != std::string::npos || call.name == "unnest") &&
         call.args.size() == 1 && !AnyPart(call.args[0], may_be_map);
}

std::optional<int64_t> GeneratedRows(const Expr& call) {
  if (call.name.ends_with("_tuple")) return 1;
  if (call.name == "generate_series") return LengthOfRange(call.args);
  if (call.args.empty()) return std::nullopt;
  const Expr& first = call.args[0];
  if (call.name == "stack" && first.value.kind == ValueKind::kInteger) {
    return std::max<int64_t>(static_cast<int64_t>(first.value.number), 1);
  }
  if (first.op != ExprOp::kCall) return std::nullopt;
  if (first.name == "array") return std::ssize(first.args);
  if (first.name == "map") return std::ssize(first.args) / 2;
  return first.name == "sequence" ? LengthOfRange(first.args) : std::nullopt;
}

}  // namespace statstore::estimator
