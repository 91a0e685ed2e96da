#include "stats/basic_stats.h"

#include <boost/json.hpp>

namespace statstore {
namespace {

constexpr const char* kBasicFlag = "BASIC_STATS";
constexpr const char* kColumnFlags = "COLUMN_STATS";

bool RowsContradictFiles(const Parameters& parameters) {
  return ReadCount(parameters, kNumRows) == 0 && ReadCount(parameters, kTotalSize) > 0;
}

}  // namespace

std::optional<int64_t> ReadCount(const Parameters& parameters, const std::string& key) {
  const auto count = ParseNumber<int64_t>(FindParameter(parameters, key).value_or(""));
  return count >= 0 ? count : std::nullopt;
}

std::optional<int64_t> ReadTrustedRows(const Parameters& parameters) {
  return RowsContradictFiles(parameters) ? std::nullopt : ReadCount(parameters, kNumRows);
}

Accuracy Accuracy::Read(const Parameters& parameters) {
  const auto text = FindParameter(parameters, kAccuracyParameter);
  if (!text) return {};
  if (EqualsIgnoreCase(*text, "true")) return {.basic = true};
  boost::json::error_code error;
  const boost::json::value json = boost::json::parse(*text, error);
  const boost::json::object* flags = json.if_object();
  if (flags == nullptr) return {};
  Accuracy accuracy;
  if (const auto* basic = flags->if_contains(kBasicFlag)) {
    accuracy.basic = *basic == "true" || *basic == true;
  }
  if (const auto* columns = flags->if_contains(kColumnFlags); columns && columns->is_object()) {
    for (const auto& column : columns->get_object()) accuracy.columns.insert(Lower(column.key()));
  }
  return accuracy;
}

void Accuracy::Write(Parameters& parameters) const {
  boost::json::object flags;
  if (basic) flags[kBasicFlag] = "true";
  if (!columns.empty()) {
    boost::json::object& names = flags[kColumnFlags].emplace_object();
    for (const std::string& column : columns) names[column] = "true";
  }
  if (flags.empty()) {
    parameters.erase(kAccuracyParameter);
  } else {
    parameters[kAccuracyParameter] = boost::json::serialize(flags);
  }
}

void ClearColumnFlags(Parameters& parameters, const std::vector<std::string>& columns) {
  Accuracy accuracy = Accuracy::Read(parameters);
  size_t cleared = 0;
  for (const std::string& column : columns) cleared += accuracy.columns.erase(column);
  if (cleared > 0) accuracy.Write(parameters);
}

void ClearContradictedAccuracy(Parameters& parameters) {
  if (RowsContradictFiles(parameters)) parameters.erase(kAccuracyParameter);
}

}  // namespace statstore
