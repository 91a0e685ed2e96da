#include "catalog/filter/hive_expression.h"

#include <map>

#include "catalog/filter/kryo_reader.h"
#include "common/calendar.h"
#include "common/error.h"
#include "stats/partition_name.h"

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

// The fields are three groups of 16 digits, low first; two counts around the scale; and the sign.
std::string TextOfDecimal(const KryoObject& value) {
  const auto field = [&](size_t index) { return Part(value, index).number; };
  return fmt::format("{}{}{:016}{:016}E-{}", field(6) < 0 ? "-" : "", field(2), field(1), field(0),
                     field(4));
}

Filter::Literal LiteralOf(const KryoObject& constant) {
  using enum Filter::LiteralType;
  if (constant.type != "ExprNodeConstantDesc") {
    DeclineExpression("a key is not compared with a constant");
  }
  const KryoObject& value = Part(constant, 1);
  if (value.type == "String") return {kString, value.text};
  if (value.type == "HiveVarchar" || value.type == "HiveChar") {
    return {kString, Part(value, 0).text};
  }
  if (value.type == "HiveDecimal") return {kDecimal, TextOfDecimal(value)};
  if (value.type == "Timestamp") return {kTimestamp, Part(value, 0).text};
  if (value.type == "Long") return {kInteger, std::to_string(value.number)};
  if (value.type == "Boolean") return {kBoolean, value.number != 0 ? "true" : "false"};
  if (value.type == "SqlDate") return {kDate, DateOfLocalMidnight(value.number)};
  if (value.type == "Date") return {kDate, Part(value, 0).text};
  DeclineExpression(fmt::format("it has a constant of class {}", value.type));
}

Filter Compare(const KryoObject& column, Filter::Op op, Filter::Literal literal = {}) {
  if (column.type != "ExprNodeColumnDesc") DeclineExpression("a comparison is not on a key");
  return {.op = op, .key = Part(column, 0).text, .literal = std::move(literal)};
}

Filter InList(const KryoObject& arguments) {
  Filter any{.op = Filter::Op::kOr};
  for (size_t i = 1; i < arguments.parts.size(); ++i) {
    any.Add(Compare(Part(arguments, 0), Filter::Op::kEqual, LiteralOf(Part(arguments, i))));
  }
  return any;
}

// The first argument says whether it is NOT BETWEEN.
Filter Between(const KryoObject& arguments) {
  using enum Filter::Op;
  const Filter::Literal negation = LiteralOf(Part(arguments, 0));
  if (arguments.parts.size() != 4 || negation.type != Filter::LiteralType::kBoolean) {
    DeclineExpression("a BETWEEN is malformed");
  }
  const bool negated = negation.text == "true";
  Filter range{.op = negated ? kOr : kAnd};
  const KryoObject& column = Part(arguments, 1);
  range.Add(Compare(column, negated ? kLess : kGreaterOrEqual, LiteralOf(Part(arguments, 2))));
  range.Add(Compare(column, negated ? kGreater : kLessOrEqual, LiteralOf(Part(arguments, 3))));
  return range;
}

Filter FilterOf(const KryoObject& call) {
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
  if (call.type != "ExprNodeGenericFuncDesc" || Part(call, 0).type != "ArrayList") {
    DeclineExpression("a condition is not a function");
  }
  const KryoObject& arguments = Part(call, 0);
  const size_t count = arguments.parts.size();
  const std::string& name = Part(call, 1).type;
  if (name == "GenericUDFIn") return InList(arguments);
  if (name == "GenericUDFBetween") return Between(arguments);
  const auto function = kFunctions.find(name);
  if (function == kFunctions.end() || count == 0) DeclineExpression("it calls an unknown function");

  const Filter::Op op = function->second;
  if (op == kAnd || op == kOr) {
    Filter junction{.op = op};
    for (size_t i = 0; i < count; ++i) junction.Add(FilterOf(Part(arguments, i)));
    return junction;
  }
  const bool unary = op == kIsNull || op == kIsNotNull;
  if (count != (unary ? 1 : 2)) DeclineExpression("a comparison is malformed");
  if (unary) return Compare(Part(arguments, 0), op);
  return Part(arguments, 0).type == "ExprNodeColumnDesc"
             ? Compare(Part(arguments, 0), op, LiteralOf(Part(arguments, 1)))
             : Compare(Part(arguments, 1), Mirror(op), LiteralOf(Part(arguments, 0)));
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
  return FilterOf(*ReadKryo(expression));
}

}  // namespace statstore::catalog
