#include "estimator/expr/evaluate.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>
#include <span>

#include "common/calendar.h"
#include "common/text.h"
#include "stats/cell.h"

namespace statstore::estimator {
namespace {

using Outcome = std::optional<Value>;
using Operands = std::span<const Value>;

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool MayBeInt(const Value& number) {
  return !number.is_bigint && std::abs(number.number) <= 0x1p31L;
}

// An integer small enough for calendar and position arithmetic.
std::optional<int> SmallInteger(const Value& value) {
  if (value.kind != ValueKind::kInteger || std::abs(value.number) > 1e8L) return std::nullopt;
  return static_cast<int>(value.number);
}

std::optional<int64_t> WholeSeconds(const Value& value) {
  const Outcome time = Coerce(value, ValueKind::kTimestamp);
  if (!time) return std::nullopt;
  return static_cast<int64_t>(std::floor(time->number)) *
         (time->kind == ValueKind::kDate ? kSecondsPerDay : 1);
}

Outcome DateOf(const Value& value, int64_t days_later) {
  const auto seconds = WholeSeconds(value);
  if (!seconds) return std::nullopt;
  return Value::Parse(FormatDate(FloorDivide(*seconds, kSecondsPerDay) + days_later),
                      ValueKind::kDate);
}

std::chrono::year_month_day CivilDate(int64_t seconds) {
  return std::chrono::sys_days(std::chrono::days(FloorDivide(seconds, kSecondsPerDay)));
}

// Operands: a date or timestamp, a count and a unit.
Outcome AddInterval(Operands args) {
  static const std::map<std::string, int64_t> kSeconds = {
      {"second", 1}, {"minute", 60}, {"hour", 3'600}, {"day", 86'400}, {"week", 604'800}};
  const auto start = WholeSeconds(args[0]);
  const auto count = SmallInteger(args[1]);
  const std::string& unit = args[2].text;
  if (!IsTemporal(args[0].kind) || !start || !count || args[0].text.find('.') != std::string::npos)
    return std::nullopt;
  int64_t end = *start;
  if (const auto length = kSeconds.find(unit); length != kSeconds.end()) {
    end += *count * length->second;
  } else if ((unit == "month" || unit == "year") && std::abs(*count) < 10'000) {
    const auto from = CivilDate(*start);
    auto to = from + std::chrono::months(*count * (unit == "year" ? 12 : 1));
    if (!to.ok()) to = to.year() / to.month() / std::chrono::last;
    end += (std::chrono::sys_days(to) - std::chrono::sys_days(from)).count() * kSecondsPerDay;
  } else {
    return std::nullopt;
  }
  const Outcome time = Value::Parse(FormatTimestamp(end), ValueKind::kTimestamp);
  const bool stays_date = args[0].kind == ValueKind::kDate && end % kSecondsPerDay == 0;
  return time && stays_date ? DateOf(*time, 0) : time;
}

template <char kField>
Outcome DateField(Operands args) {
  const auto seconds = WholeSeconds(args[0]);
  if (!seconds) return std::nullopt;
  const auto date = CivilDate(*seconds);
  if (kField == 'y') return Value::Integer(static_cast<int>(date.year()));
  return Value::Integer(kField == 'm' ? static_cast<unsigned>(date.month())
                                      : static_cast<unsigned>(date.day()));
}

template <int kSign>
Outcome AddDays(Operands args) {
  const auto days = SmallInteger(args[1]);
  return days ? DateOf(args[0], int64_t{kSign} * *days) : std::nullopt;
}

template <char kOperator>
Outcome Arithmetic(Operands args) {
  if (args[0].kind == ValueKind::kDate && (kOperator == '+' || kOperator == '-')) {
    return AddDays < kOperator == '+' ? 1 : -1 > (args);
  }
  if (!args[0].exact || !args[1].exact) return std::nullopt;
  const long double a = args[0].number;
  const long double b = args[1].number;
  if (kOperator == '%' && b == 0) return std::nullopt;
  const long double result = kOperator == '+'   ? a + b
                             : kOperator == '-' ? a - b
                             : kOperator == '*' ? a * b
                                                : std::fmod(a, b);
  if (args[0].kind == ValueKind::kInteger && args[1].kind == ValueKind::kInteger) {
    // The operands may be ints, whose result wraps around.
    const bool may_be_int = MayBeInt(args[0]) && MayBeInt(args[1]);
    if (std::abs(result) > (may_be_int ? INT32_MAX : 9e18L)) return std::nullopt;
    Value integer = Value::Integer(static_cast<int64_t>(result));
    integer.is_bigint = !may_be_int;
    return integer;
  }
  // Rounding to the result's scale is exact while all the digits fit well within a double.
  const int scale = args[0].exact->scale() + args[1].exact->scale();
  const long double largest = std::max({std::abs(a), std::abs(b), std::abs(result)});
  if (kOperator == '%' || largest * std::pow(10.0L, scale) > 1e14L) return std::nullopt;
  const auto digits = std::llround(result * std::pow(10.0L, scale));
  const auto decimal = Decimal::Parse(std::to_string(digits) + "E-" + std::to_string(scale));
  return decimal ? Value::Parse(decimal->ToString(), ValueKind::kDecimal) : std::nullopt;
}

// Whether every engine spells the value as its `text`.
bool HasPlainText(const Value& value) {
  return value.kind == ValueKind::kString || value.kind == ValueKind::kInteger ||
         value.kind == ValueKind::kDate;
}

Outcome Substring(Operands args) {
  const std::string& text = args[0].text;
  const auto start = SmallInteger(args[1]);
  const auto length = args.size() > 2 ? SmallInteger(args[2]) : std::numeric_limits<int>::max();
  if (!HasPlainText(args[0]) || !IsAscii(text) || start < 1 || length < 0) return std::nullopt;
  return Value::String(text.substr(std::min<size_t>(*start - 1, text.size()), *length));
}

Outcome Concatenate(Operands args) {
  constexpr size_t kLongestResult = 4'096;
  std::string text;
  for (const Value& arg : args) {
    if (!HasPlainText(arg) || text.size() + arg.text.size() > kLongestResult) return std::nullopt;
    text += arg.text;
  }
  return Value::String(std::move(text));
}

template <bool kUpper>
Outcome ChangeCase(Operands args) {
  if (!HasPlainText(args[0]) || !IsAscii(args[0].text)) return std::nullopt;
  std::string text = args[0].text;
  for (char& c : text) c = static_cast<char>(kUpper ? std::toupper(c) : std::tolower(c));
  return Value::String(std::move(text));
}

Outcome ToDate(Operands args) { return DateOf(args[0], 0); }

// Each of these returns NULL when an operand is NULL.
struct KnownFunction {
  size_t fewest_args;
  size_t most_args;
  Outcome (*compute)(Operands);
};

const KnownFunction* FindFunction(const Expr& call) {
  static const std::map<std::string, KnownFunction> kFunctions = {
      {"+", {2, 2, Arithmetic<'+'>}},
      {"-", {2, 2, Arithmetic<'-'>}},
      {"*", {2, 2, Arithmetic<'*'>}},
      {"%", {2, 2, Arithmetic<'%'>}},
      {"||", {2, 2, Concatenate}},
      {"concat", {1, 64, Concatenate}},
      {"substr", {2, 3, Substring}},
      {"substring", {2, 3, Substring}},
      {"lower", {1, 1, ChangeCase<false>}},
      {"upper", {1, 1, ChangeCase<true>}},
      {"year", {1, 1, DateField<'y'>}},
      {"month", {1, 1, DateField<'m'>}},
      {"day", {1, 1, DateField<'d'>}},
      {"to_date", {1, 1, ToDate}},
      {"date", {1, 1, ToDate}},
      {"date_add", {2, 2, AddDays<1>}},
      {"date_sub", {2, 2, AddDays<-1>}},
      {"add_interval", {3, 3, AddInterval}},
  };
  const auto found = kFunctions.find(call.name);
  if (found == kFunctions.end()) return nullptr;
  const KnownFunction& function = found->second;
  const size_t count = call.args.size();
  return count >= function.fewest_args && count <= function.most_args ? &function : nullptr;
}

// Gives nothing for a cast that would round, truncate or overflow.
Outcome CastValue(const Value& value, const std::string& type) {
  static const std::map<std::string, long double> kLargest = {
      {"tinyint", 127}, {"smallint", 32'767}, {"int", 2'147'483'647}};
  const auto target = ColumnType::Parse(type);
  if (!target || type == "float" || target->padded) return std::nullopt;
  const ValueKind kind = target->kind;
  if (kind == ValueKind::kDate) return DateOf(value, 0);
  if (kind == ValueKind::kString &&
      (!HasPlainText(value) || std::ssize(value.text) > target->max_length.value_or(INT64_MAX))) {
    return std::nullopt;
  }
  Outcome result = Value::Parse(value.text, kind);
  if (!result) return std::nullopt;
  result->is_bigint = type == "bigint";
  const auto largest = kLargest.find(type);
  if (largest != kLargest.end() && std::abs(result->number) > largest->second) return std::nullopt;
  if (kind == ValueKind::kDecimal &&
      (target->is_wide_decimal() || result->exact->scale() > target->scale ||
       !result->exact->RoundedTo(target->precision, target->scale))) {
    return std::nullopt;
  }
  return result;
}

Outcome Like(const Value& text, const Value& pattern) {
  constexpr size_t kMostSteps = 100'000;
  if (text.text.size() * pattern.text.size() > kMostSteps) return std::nullopt;
  const bool counts_characters = pattern.text.find('_') != std::string::npos;
  if (!HasPlainText(text) || pattern.text.find('\\') != std::string::npos ||
      (counts_characters && !IsAscii(text.text))) {
    return std::nullopt;
  }
  return Value::Boolean(MatchesLike(text.text, pattern.text));
}

// Engines read text beside a number as an int, as a bigint or as a double.
bool DependsOnConversion(const Value& text, const Value& number) {
  if (text.kind != ValueKind::kString || !IsNumeric(number.kind)) return false;
  constexpr size_t kDigitsOfAnyDouble = 15;
  const auto whole = ParseNumber<int64_t>(text.text);
  return std::max(text.text.size(), number.text.size()) > kDigitsOfAnyDouble ||
         (!std::in_range<int32_t>(whole.value_or(0)) && MayBeInt(number));
}

Outcome Comparison(ExprOp op, const Outcome& a, const Outcome& b) {
  if (!a || !b) return std::nullopt;
  if (a->is_null() || b->is_null()) {
    return op == ExprOp::kNullSafeEqual ? Value::Boolean(a->is_null() && b->is_null()) : Value{};
  }
  const std::partial_ordering order = Compare(*a, *b);
  if (order == std::partial_ordering::unordered || DependsOnConversion(*a, *b) ||
      DependsOnConversion(*b, *a)) {
    return std::nullopt;
  }
  return Value::Boolean(Satisfies(op, order));
}

// OR when `decisive` is true and AND when it is false, over part(first) to part(end - 1).
template <typename Part>
Outcome Connect(bool decisive, size_t first, size_t end, const Part& part) {
  bool untold = false;
  bool null = false;
  for (size_t i = first; i < end; ++i) {
    Outcome outcome = part(i);
    if (outcome && outcome->is_null()) {
      null = true;
    } else if (!outcome || outcome->kind != ValueKind::kBoolean) {
      untold = true;
    } else if ((outcome->number != 0) == decisive) {
      return outcome;
    }
  }
  if (untold) return std::nullopt;
  return null ? Value{} : Value::Boolean(!decisive);
}

// Spark gives the operand and the whole list one type, which is text or double if any of them is.
// Values of one kind may then compare otherwise than they would alone.
Outcome EvaluateIn(const Expr& expr, const ColumnReader& read) {
  std::vector<Outcome> args;
  bool has_text = false;
  bool has_double = false;
  for (const Expr& arg : expr.args) {
    const Outcome& outcome = args.emplace_back(Evaluate(arg, read));
    has_text |= !outcome || outcome->kind == ValueKind::kString;
    has_double |= outcome && outcome->kind == ValueKind::kFloating;
  }
  const Outcome& operand = args[0];
  return Connect(/*decisive=*/true, 1, args.size(), [&](size_t i) -> Outcome {
    Outcome equal = Comparison(ExprOp::kEqual, operand, args[i]);
    if (!equal || equal->is_null()) return equal;
    const bool is_same_text =
        operand->text == args[i]->text && HasPlainText(*operand) && HasPlainText(*args[i]);
    if (equal->number != 0) return has_text && !is_same_text ? std::nullopt : equal;
    const bool is_same_double =
        static_cast<double>(operand->number) == static_cast<double>(args[i]->number);
    return has_double && is_same_double ? std::nullopt : equal;
  });
}

Outcome EvaluateStrict(const Expr& expr, const ColumnReader& read) {
  std::vector<Value> args;
  for (const Expr& arg : expr.args) {
    Outcome outcome = Evaluate(arg, read);
    if (!outcome) return std::nullopt;
    args.push_back(std::move(*outcome));
  }
  if (expr.op == ExprOp::kIsNull) return Value::Boolean(args[0].is_null());
  if (std::ranges::any_of(args, &Value::is_null)) return Value{};
  if (expr.op == ExprOp::kLike) return Like(args[0], args[1]);
  if (expr.op == ExprOp::kCast) return CastValue(args[0], expr.name);
  if (expr.op == ExprOp::kCall) return FindFunction(expr)->compute(args);
  return Comparison(ExprOp::kEqual, args[0], Value::Boolean(false));  // NOT
}

}  // namespace

// Backtracks only to the latest '%', so the time is at most the product of the lengths.
bool MatchesLike(std::string_view text, std::string_view pattern) {
  size_t at = 0;
  size_t next = 0;
  std::optional<std::pair<size_t, size_t>> retry;
  while (at < text.size()) {
    if (next < pattern.size() && pattern[next] == '%') {
      retry = {at, ++next};
    } else if (next < pattern.size() && (pattern[next] == '_' || pattern[next] == text[at])) {
      ++at;
      // '_' stands for a character, and so for the rest of its bytes too.
      while (pattern[next] == '_' && at < text.size() && (text[at] & 0xc0) == 0x80) ++at;
      ++next;
    } else if (retry) {
      at = ++retry->first;
      next = retry->second;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', next) == std::string_view::npos;
}

bool IsEvaluableStep(const Expr& expr) {
  if (expr.op == ExprOp::kCall) return FindFunction(expr) != nullptr;
  return expr.op <= ExprOp::kCast && expr.op != ExprOp::kStar;
}

std::optional<Value> Evaluate(const Expr& expr, const ColumnReader& read) {
  if (expr.is_literal()) return expr.value;
  if (expr.is_column()) return read(expr.column);
  if (!IsEvaluableStep(expr)) return std::nullopt;
  const auto arg = [&](size_t i) { return Evaluate(expr.args[i], read); };
  if (IsComparison(expr.op)) return Comparison(expr.op, arg(0), arg(1));
  if (expr.op == ExprOp::kAnd || expr.op == ExprOp::kOr) {
    return Connect(expr.op == ExprOp::kOr, 0, expr.args.size(), arg);
  }
  if (expr.op == ExprOp::kIn) return EvaluateIn(expr, read);
  if (expr.op != ExprOp::kBetween) return EvaluateStrict(expr, read);
  const Outcome operand = arg(0);
  return Connect(/*decisive=*/false, 1, expr.args.size(), [&](size_t i) {
    return Comparison(i == 1 ? ExprOp::kGreaterOrEqual : ExprOp::kLessOrEqual, operand, arg(i));
  });
}

}  // namespace statstore::estimator
