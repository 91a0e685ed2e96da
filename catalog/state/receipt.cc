#include "catalog/state/receipt.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "stats/basic_stats.h"
#include "stats/spark_stats.h"

namespace statstore::catalog {
namespace {

std::string Digest(std::string_view text) {
  return fmt::format("{:010x}", XXH3_64bits(text.data(), text.size()) >> 24);
}

}  // namespace

std::string HiveRowsText(const Parameters& parameters) {
  const auto rows = ReadCount(parameters, kNumRows);
  return rows ? std::to_string(*rows) : "";
}

std::string SparkRowsText(const Parameters& parameters) {
  const std::string_view rows = FindParameter(parameters, kSparkNumRows).value_or("");
  const std::string_view size = FindParameter(parameters, kSparkTotalSize).value_or("");
  return rows.empty() && size.empty() ? "" : fmt::format("{}/{}", rows, size);
}

Receipt::Receipt(const Parameters& parameters) {
  for (const auto entry : Split(FindParameter(parameters, kReceipt).value_or(""), ',')) {
    const auto digests = Split(entry, ':');
    if (digests.size() == 2) entries_.emplace(digests[0], digests[1]);
  }
}

void Receipt::Add(std::string_view fact, std::string_view text) {
  entries_[Digest(fact)] = Digest(text);
}

bool Receipt::Lists(std::string_view fact) const { return entries_.contains(Digest(fact)); }

bool Receipt::Lists(std::string_view fact, std::string_view text) const {
  return FindParameter(entries_, Digest(fact)) == Digest(text);
}

void Receipt::AddTo(Parameters& parameters) const {
  for (const auto& [fact, value] : entries_) {
    std::string& text = parameters[kReceipt];
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", fact, value);
  }
}

}  // namespace statstore::catalog
