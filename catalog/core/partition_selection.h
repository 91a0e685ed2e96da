#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "catalog/core/records.h"
#include "catalog/filter/partition_matcher.h"

namespace statstore::catalog {

// Chooses partitions of one table. Set at most one of the first five members; with none, every
// partition is chosen.
struct PartitionQuery {
  std::optional<std::vector<std::string>> names;
  // One value for each key.
  std::optional<std::vector<std::string>> values;
  // Values for the first keys. An empty one matches anything.
  std::optional<std::vector<std::string>> partial_values;
  std::optional<std::string> filter;
  // Hive's serialised expressions; a partition must match one. One that cannot be evaluated
  // exactly throws kDeclined.
  std::optional<std::vector<std::string>> expressions;

  // Throw kNotFound if a name, the values or an expression matches nothing.
  bool must_exist = false;
  std::optional<size_t> limit;

  bool ChoosesAll() const {
    return !names && !values && !partial_values && !filter && !expressions;
  }
};

// The partitions as stored, less any accuracy flags that are outdated. For use in a transaction.
std::vector<storage::PartitionRecord> SelectPartitions(const Metastore& metastore,
                                                       storage::Connection& db,
                                                       const storage::TableRecord& table,
                                                       const PartitionQuery& query);

// The same one at a time, for sorted `names`. `visit` must not use the connection.
void VisitPartitions(storage::Connection& db, const storage::TableRecord& table,
                     const std::vector<std::string>& names, bool must_exist,
                     const std::function<void(storage::PartitionRecord&)>& visit);

// Only their names, sorted.
std::vector<std::string> SelectNames(storage::Connection& db, const storage::TableRecord& table,
                                     const PartitionQuery& query);

// For a query that does not choose all, with `match` in the place of MatchingNames. The result is
// sorted. Names that the query spelled out may not exist, and are not cut to its limit.
using NameMatcher = std::function<std::vector<std::string>(const Filter&, StringDefault)>;
std::vector<std::string> CandidateNames(const NameMatcher& match, const PartitionKeys& keys,
                                        const PartitionQuery& query);

// These throw if there are more than one reply may hold.
void CheckPartitionLimit(const Metastore& metastore, const storage::TableRecord& table,
                         size_t partitions);
std::vector<std::string> NamesWithinLimit(const Metastore& metastore, storage::Connection& db,
                                          const storage::TableRecord& table,
                                          const PartitionQuery& query);

std::vector<std::string> MatchingNames(storage::Connection& db, const storage::TableRecord& table,
                                       const Filter& filter, StringDefault string_default);

[[noreturn]] void ThrowNoSuchPartition(std::string_view name);

}  // namespace statstore::catalog
