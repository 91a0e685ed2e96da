#include "estimator/expr/functions.h"

#include <map>

#include "common/text.h"
#include "estimator/expr/scalar_functions.h"

namespace statstore::estimator {
namespace {

using enum ResultType;
using Functions = std::map<std::string_view, ResultType>;

Functions ListFunctions(std::initializer_list<std::pair<ResultType, std::string_view>> lists) {
  Functions functions;
  for (const auto& [result, names] : lists) {
    for (const std::string_view name : Split(names, ' ')) functions[name] = result;
  }
  return functions;
}

std::optional<ResultType> Find(const Functions& functions, std::string_view name) {
  const auto found = functions.find(name);
  return found == functions.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

// The names include those that the parser gives to forms such as CASE.
std::optional<ResultType> FindScalarFunction(std::string_view name) {
  static const Functions kFunctions = ListFunctions({
      {kBoolean,
       "all any array_contains contains endswith ilike isnan isnotnull isnull map_contains_key "
       "regexp_like rlike startswith"},
      {kInteger,
       "ascii bit_length cardinality char_length character_length crc32 datediff day dayofmonth "
       "dayofweek dayofyear find_in_set hash hour instr length levenshtein locate minute "
       "monotonically_increasing_id month octet_length position quarter size to_unix_timestamp "
       "unix_date unix_micros unix_millis unix_seconds unix_timestamp weekday weekofyear xxhash64 "
       "year"},
      {kDouble,
       "acos asin atan atan2 cbrt cos degrees exp ln log log10 log2 months_between pi pow power "
       "radians rand randn random sin sqrt tan"},
      {kDate, "current_date date date_add date_from_unix_date date_sub last_day make_date to_date"},
      {kTimestamp,
       "current_timestamp date_trunc from_utc_timestamp now timestamp_micros timestamp_millis "
       "timestamp_seconds to_timestamp to_utc_timestamp"},
      {kText,
       "|| btrim chr concat concat_ws date_format format_number format_string get_json_object hex "
       "initcap lcase left lower lpad ltrim md5 printf regexp_extract regexp_replace repeat "
       "replace "
       "reverse right rpad rtrim sha sha1 sha2 space split_part substr substring substring_index "
       "translate trim ucase upper uuid"},
      {kFirst, "nullif"},
      {kCommon, "case coalesce greatest if ifnull least nvl"},
      {kArithmetic, "% & * + - | abs ceil ceiling floor mod pmod round"},
      {kUnknown,
       "/ ^ add_interval add_months array array_distinct array_join array_max array_min base64 bin "
       "bround collate conv current_user date_part decode element "
       "element_at encode from_json from_unixtime input_file_name map map_keys map_values "
       "named_struct nanvl next_day nvl2 overlay parse_url row second shiftleft shiftright sign "
       "sequence signum slice sort_array split str_to_map struct to_json trunc try_add try_divide "
       "try_element_at try_multiply try_subtract try_to_timestamp typeof unbase64 unhex when "
       "width_bucket"},
  });
  const auto listed = Find(kFunctions, name);
  return !listed && HasComputation(name) ? kUnknown : listed;
}

std::optional<ResultType> FindAggregateFunction(std::string_view name) {
  static const Functions kFunctions = ListFunctions({
      {kBoolean, "bool_and bool_or every"},
      {kInteger,
       "approx_count_distinct approx_distinct count count_if grouping grouping_id regr_count"},
      {kFirst, "any_value arbitrary first first_value last last_value max max_by min min_by mode"},
      {kArithmetic, "bit_and bit_or bit_xor sum try_sum"},
      {kUnknown,
       "approx_percentile array_agg avg collect_list collect_set corr covar_pop covar_samp "
       "histogram_numeric kurtosis listagg mean median percentile percentile_approx "
       "percentile_cont "
       "percentile_disc regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy "
       "regr_syy skewness std stddev stddev_pop stddev_samp string_agg try_avg var_pop var_samp "
       "variance"},
  });
  return Find(kFunctions, name);
}

}  // namespace statstore::estimator
