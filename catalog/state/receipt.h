// The receipt is a parameter that lists the translations in a reply, as "fact:value" digests. A
// client that writes the parameters back brings it along, so its echo is known for one even after
// newer statistics have arrived. Spark hides it, and drops it whenever it writes statistics of its
// own.
#pragma once

#include <string>
#include <string_view>

#include "common/text.h"

namespace statstore::catalog {

inline constexpr const char* kReceipt = "spark.sql.statistics.statstore.translated";

inline constexpr std::string_view kHiveRowsFact = "hive rows";
inline constexpr std::string_view kSparkRowsFact = "spark rows";
// Listed while some of Spark's own statistics are stale. If they come back without the receipt,
// Spark has computed them again and got the same figures.
inline constexpr std::string_view kStaleFact = "stale";
inline std::string ColumnFact(const std::string& column) { return "column " + column; }

// Each fact has a canonical text, which is empty when the fact is absent.
std::string HiveRowsText(const Parameters& parameters);
std::string SparkRowsText(const Parameters& parameters);

class Receipt {
 public:
  Receipt() = default;
  explicit Receipt(const Parameters& parameters);

  bool empty() const { return entries_.empty(); }
  void Add(std::string_view fact, std::string_view text);
  bool Lists(std::string_view fact) const;
  bool Lists(std::string_view fact, std::string_view text) const;
  void AddTo(Parameters& parameters) const;

 private:
  Parameters entries_;
};

}  // namespace statstore::catalog
