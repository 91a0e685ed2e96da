#include "catalog/hive_expression.h"

#include <map>

#include "catalog/kryo_reader.h"
#include "catalog/partition_name.h"
#include "common/calendar.h"
#include "common/error.h"

namespace statstore::catalog {
namespace {

[[noreturn]] void DeclineExpression(std::string_view why) {
  throw Error(ErrorCode::kDeclined, "cannot evaluate the partition expression: {}", why);
}

const KryoObject& Part(const KryoObject& object, size_t index) {
  if (index >= object.parts.size() || !object.parts[index]) DeclineExpression("it holds null");
  return *object.parts[index];
}

// Hive 2.3 sends a date as the instant of midnight in the client's time zone, which it does not
// name. Zones run from UTC-12 to UTC+14, so the two ends cannot be told apart.
std::string DateOfLocalMidnight(int64_t millis) {
  constexpr int64_t kHour = 3'600'000;
  constexpr int64_t kDay = 24 * kHour;
  constexpr int64_t kYear1900 = -25'567;  // Java's calendar and zones differ from ours before it.
  const int64_t day = FloorDivide(millis, kDay);
  if (day < kYear1900) DeclineExpression("a date is before 1900");
  const int64_t past_midnight = millis - day * kDay;
  if (past_midnight >= 10 * kHour && past_midnight <= 12 * kHour) {
    DeclineExpression("a date depends on the client's time zone");
  }
  return FormatDate(past_midnight < 10 * kHour ? day : day + 1);
}

Filter::Literal LiteralOf(const KryoObject& constant) {
  using enum Filter::LiteralType;
  if (constant.type != "ExprNodeConstantDesc")
    DeclineExpression("a key is not compared with a constant");
  const KryoObject& value = Part(constant, 1);
  if (value.type == "String") return {kString, value.text};
  if (value.type == "HiveVarchar") return {kString, Part(value, 0).text};
  if (value.type == "Long") return {kInteger, std::to_string(value.number)};
  if (value.type == "Boolean") return {kBoolean, value.number != 0 ? "true" : "false"};
  if (value.type == "SqlDate") return {kDate, DateOfLocalMidnight(value.number)};
  if (value.type == "Date") return {kDate, Part(value, 0).text};
  DeclineExpression(fmt::format("it has a constant of class {}", value.type));
}

// Shared objects let a small image stand for a huge tree, hence the budget and the depth.
Filter FilterOf(const KryoObject& call, int depth, int& budget) {
  using enum Filter::Op;
  static const std::map<std::string, Filter::Op> kFunctions{
      {"GenericUDFOPAnd", kAnd},
      {"GenericUDFOPOr", kOr},
      {"GenericUDFOPEqual", kEqual},
      {"GenericUDFOPNotEqual", kNotEqual},
      {"GenericUDFOPLessThan", kLess},
      {"GenericUDFOPEqualOrLessThan", kLessOrEqual},
      {"GenericUDFOPGreaterThan", kGreater},
      {"GenericUDFOPEqualOrGreaterThan", kGreaterOrEqual},
      {"GenericUDFOPNull", kIsNull},
      {"GenericUDFOPNotNull", kIsNotNull}};
  if (--budget < 0 || depth > kMaxFilterDepth) DeclineExpression("it is too large");
  if (call.type != "ExprNodeGenericFuncDesc") DeclineExpression("a condition is not a function");
  const KryoObject& arguments = Part(call, 0);
  const auto function = kFunctions.find(Part(call, 1).type);
  if (function == kFunctions.end() || arguments.type != "ArrayList" || arguments.parts.empty()) {
    DeclineExpression("it calls an unknown function");
  }

  Filter filter{.op = function->second};
  if (filter.is_junction()) {
    for (size_t i = 0; i < arguments.parts.size(); ++i) {
      filter.Add(FilterOf(Part(arguments, i), depth + 1, budget));
    }
    return filter;
  }
  const bool unary = filter.op == kIsNull || filter.op == kIsNotNull;
  const size_t column = Part(arguments, 0).type == "ExprNodeColumnDesc" ? 0 : 1;
  if (arguments.parts.size() != (unary ? 1 : 2) ||
      Part(arguments, column).type != "ExprNodeColumnDesc") {
    DeclineExpression("a comparison is not on a key");
  }
  filter.key = Part(Part(arguments, column), 0).text;
  if (!unary) filter.literal = LiteralOf(Part(arguments, 1 - column));
  if (column == 1) filter.op = Mirror(filter.op);
  return filter;
}

// MSCK names partitions by their directories: every value is quoted and path-escaped.
void MatchDirectoryNames(Filter& filter) {
  for (Filter& operand : filter.operands) MatchDirectoryNames(operand);
  if (filter.is_junction()) return;
  if (filter.op != Filter::Op::kEqual) DeclineExpression("its text has more than equalities");
  filter.op = Filter::Op::kSameText;
  filter.literal.text = UnescapePathName(filter.literal.text);
}

}  // namespace

Filter DecodeHiveExpression(std::string_view expression) {
  if (expression.starts_with('(')) {
    Filter filter = ParseFilter(expression);
    MatchDirectoryNames(filter);
    return filter;
  }
  int budget = kMaxFilterTerms;
  return FilterOf(*ReadKryo(expression), 0, budget);
}

}  // namespace statstore::catalog
