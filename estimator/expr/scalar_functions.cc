// The list of functions, with those on numbers and those that choose among their arguments.
#include "estimator/expr/scalar_functions.h"

#include <cmath>

#include "common/text.h"

namespace statstore::estimator {
namespace {

constexpr size_t kAnyNumber = SIZE_MAX;

bool AreIntegers(Arguments args) {
  return args[0].kind == ValueKind::kInteger && args[args.size() - 1].kind == ValueKind::kInteger;
}

// An integer if the arguments are. NULL where engines give that, an error or no number.
Datum LikeArguments(Arguments args, long double result) {
  if (!std::isfinite(result)) return {};
  return AreIntegers(args) ? Datum::Integer(result) : Datum::Real(result);
}

// A date takes days, and gives them when another is subtracted.
Datum AddOrSubtract(Arguments args, int sign) {
  if (args.size() == 1) return LikeArguments(args, sign * args.Number(0));
  const long double sum = args.Number(0) + sign * args.Number(1);
  const bool first_is_date = args[0].kind == ValueKind::kDate;
  if (first_is_date != (args[1].kind == ValueKind::kDate)) return Datum::Date(sum);
  return first_is_date ? Datum::Integer(sum) : LikeArguments(args, sum);
}

Datum Extreme(Arguments args, bool greatest) {
  const Datum* best = &args[0];
  for (size_t i = 1; i < args.size(); ++i) {
    const std::partial_ordering order = Compare(args[i], *best);
    if (best->is_null() || (greatest ? order > 0 : order < 0)) best = &args[i];
  }
  return *best;
}

void DefineChoices(ScalarFunctions& functions) {
  const auto define = [&](std::string_view names, size_t fewest, size_t most, auto compute) {
    Define(functions, names, {fewest, most, compute, /*takes_null=*/true});
  };
  define("if", 2, kAnyNumber, [](Arguments args) {
    size_t i = 0;
    while (i + 1 < args.size() && !args[i].is_true()) i += 2;
    return i >= args.size() ? Datum() : args[std::min(i + 1, args.size() - 1)];
  });
  define("coalesce ifnull nvl", 1, kAnyNumber, [](Arguments args) {
    size_t i = 0;
    while (i + 1 < args.size() && args[i].is_null()) ++i;
    return args[i];
  });
  define("nvl2", 3, 3, [](Arguments args) { return args[args[0].is_null() ? 2 : 1]; });
  define("nullif", 2, 2,
         [](Arguments args) { return Compare(args[0], args[1]) == 0 ? Datum() : args[0]; });
  define("isnull", 1, 1, [](Arguments args) { return Datum::Boolean(args[0].is_null()); });
  define("isnotnull", 1, 1, [](Arguments args) { return Datum::Boolean(!args[0].is_null()); });
  define("greatest", 1, kAnyNumber, [](Arguments args) { return Extreme(args, true); });
  define("least", 1, kAnyNumber, [](Arguments args) { return Extreme(args, false); });
  define("try", 1, 1, [](Arguments args) { return args[0]; });
}

void DefineArithmetic(ScalarFunctions& functions) {
  using Number = long double;
  const auto binary = [&](std::string_view names, Number (*compute)(Number, Number)) {
    Define(functions, names, {2, 2, [=](Arguments args) {
                                return LikeArguments(args, compute(args.Number(0), args.Number(1)));
                              }});
  };
  Define(functions, "+ try_add", {1, 2, [](Arguments args) { return AddOrSubtract(args, 1); }});
  Define(functions, "- try_subtract",
         {1, 2, [](Arguments args) { return AddOrSubtract(args, -1); }});
  binary("* try_multiply", [](Number a, Number b) { return a * b; });
  binary("% mod", [](Number a, Number b) { return std::fmod(a, b); });
  binary("pmod", [](Number a, Number b) { return std::fmod(std::fmod(a, b) + b, b); });
  binary("div", [](Number a, Number b) { return std::trunc(a / b); });
  Define(functions, "/ try_divide", {2, 2, [](Arguments args) {
                                       const Number divisor = args.Number(1);
                                       return divisor == 0 ? Datum()
                                                           : Datum::Real(args.Number(0) / divisor);
                                     }});
  // Trino's division, which keeps integers whole.
  Define(functions, "divide", {2, 2, [](Arguments args) {
                                 const Number ratio = args.Number(0) / args.Number(1);
                                 return LikeArguments(
                                     args, AreIntegers(args) ? std::trunc(ratio) : ratio);
                               }});
  Define(functions, "& bitwise_and",
         {2, 2, [](Arguments args) {
            const auto bits = [&](size_t i) {
              return static_cast<int64_t>(args[i].As(ValueKind::kInteger).number);
            };
            return Datum::Integer(bits(0) & bits(1));
          }});
  Define(functions, "abs",
         {1, 1, [](Arguments args) { return LikeArguments(args, std::abs(args.Number(0))); }});
}

void DefineRounding(ScalarFunctions& functions) {
  using Number = long double;
  const auto rounding = [&](std::string_view names, Number (*round)(Number)) {
    Define(functions, names, {1, 2, [=](Arguments args) {
                                const int digits = args.size() > 1 ? args.Count(1) : 0;
                                const Number unit = digits == 0 ? 1 : std::pow(10.0L, digits);
                                const Datum result =
                                    Datum::Real(round(args.Number(0) * unit) / unit);
                                return digits <= 0 ? result.As(ValueKind::kInteger) : result;
                              }});
  };
  rounding("round", [](Number a) { return std::round(a); });
  rounding("bround", [](Number a) { return std::nearbyint(a); });
  rounding("floor", [](Number a) { return std::floor(a); });
  rounding("ceil ceiling", [](Number a) { return std::ceil(a); });
  rounding("truncate", [](Number a) { return std::trunc(a); });
  Define(functions, "width_bucket",
         {4, 4, [](Arguments args) {
            const Number share =
                (args.Number(0) - args.Number(1)) / (args.Number(2) - args.Number(1));
            const Number buckets = std::max(args.Count(3), 1);
            const Number bucket = std::floor(share * buckets) + 1;
            return Datum::Real(std::clamp(bucket, 0.0L, buckets + 1)).As(ValueKind::kInteger);
          }});
}

void DefineRealFunctions(ScalarFunctions& functions) {
  const auto real = [&](std::string_view names, size_t count, double (*compute)(double, double)) {
    Define(functions, names, {count, count, [=](Arguments args) {
                                const double result =
                                    compute(static_cast<double>(args.Number(0)),
                                            static_cast<double>(args.Number(count - 1)));
                                return std::isfinite(result) ? Datum::Real(result) : Datum();
                              }});
  };
  real("sign signum", 1, [](double a, double) { return a == 0 ? 0 : std::copysign(1.0, a); });
  real("sqrt", 1, [](double a, double) { return std::sqrt(a); });
  real("exp", 1, [](double a, double) { return std::exp(a); });
  real("ln log", 1, [](double a, double) { return std::log(a); });
  real("log2", 1, [](double a, double) { return std::log2(a); });
  real("log10", 1, [](double a, double) { return std::log10(a); });
  real("log", 2, [](double base, double a) { return std::log(a) / std::log(base); });
  real("pow power", 2, [](double a, double b) { return std::pow(a, b); });
}

const ScalarFunctions& AllFunctions() {
  static const ScalarFunctions kFunctions = [] {
    ScalarFunctions functions;
    for (const auto define : {DefineChoices, DefineArithmetic, DefineRounding, DefineRealFunctions,
                              DefineTextFunctions, DefineTimeFunctions}) {
      define(functions);
    }
    return functions;
  }();
  return kFunctions;
}

}  // namespace

void Define(ScalarFunctions& functions, std::string_view names, const ScalarFunction& function) {
  for (const std::string_view name : Split(names, ' ')) functions.emplace(name, function);
}

bool HasComputation(std::string_view name) { return AllFunctions().contains(name); }

std::optional<ScalarFunction> FindComputation(std::string_view name, std::span<const Expr> args) {
  for (auto [entry, end] = AllFunctions().equal_range(name); entry != end; ++entry) {
    ScalarFunction function = entry->second;
    if (args.size() < function.fewest_args || args.size() > function.most_args) continue;
    if (function.prepare) function.compute = function.prepare(args);
    if (function.compute) return function;
  }
  return std::nullopt;
}

}  // namespace statstore::estimator
