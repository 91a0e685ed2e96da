#include "catalog/core/partition_selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/filter/hive_expression.h"
#include "storage/partition_index.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::TableRecord;
using Names = std::vector<std::string>;

void SortUnique(Names& names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
}

Filter FilterOfPartialValues(const PartitionKeys& keys, const Names& values) {
  if (values.size() > keys.size()) {
    throw Error(ErrorCode::kFailed,
                "Incorrect number of partition values. numPartKeys={}, part_val={}", keys.size(),
                values.size());
  }
  Filter filter;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].empty()) continue;
    filter.Add({.op = Filter::Op::kSameText, .key = keys[i].name, .literal{.text = values[i]}});
  }
  return filter;
}

Names NamesByExpressions(const NameMatcher& match, const PartitionQuery& query) {
  Names names;
  for (const std::string& expression : *query.expressions) {
    const size_t before = names.size();
    try {
      std::ranges::move(match(DecodeHiveExpression(expression), StringDefault::kNull),
                        std::back_inserter(names));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalidInput) throw;
      throw Error(ErrorCode::kDeclined, "cannot evaluate the partition expression: {}",
                  error.what());
    }
    if (query.must_exist && names.size() == before) {
      throw Error(ErrorCode::kNotFound, "Some partitions to drop are missing");
    }
  }
  SortUnique(names);
  return names;
}

template <typename T>
void CutTo(std::vector<T>& items, std::optional<size_t> limit) {
  if (limit && items.size() > *limit) items.resize(*limit);
}

Names StoredCandidates(Connection& db, const TableRecord& table, const PartitionQuery& query) {
  if (query.ChoosesAll()) return storage::ListPartitionNames(db, table.id, query.limit);
  return CandidateNames(std::bind_front(MatchingNames, std::ref(db), std::cref(table)),
                        table.table.partitionKeys, query);
}

}  // namespace

Names MatchingNames(Connection& db, const TableRecord& table, const Filter& filter,
                    StringDefault string_default) {
  const PartitionMatcher matcher(filter, table.table.partitionKeys, string_default);
  const std::vector<storage::RangeUnion> ranges = matcher.IndexRanges();
  Names names = ranges.empty() ? storage::ListPartitionNames(db, table.id, std::nullopt)
                               : storage::FindCandidateNames(db, table.id, ranges);
  std::erase_if(names, [&](const std::string& name) { return !matcher.Matches(name); });
  return names;
}

Names CandidateNames(const NameMatcher& match, const PartitionKeys& keys,
                     const PartitionQuery& query) {
  Names names;
  if (query.names) {
    std::ranges::transform(*query.names, std::back_inserter(names), NormalizePartitionName);
    SortUnique(names);
    return names;
  }
  if (query.values) {
    names = {MakePartitionName(keys, *query.values)};
  } else if (query.partial_values) {
    names = match(FilterOfPartialValues(keys, *query.partial_values), StringDefault::kText);
  } else if (query.filter) {
    names = match(ParseFilter(*query.filter), StringDefault::kText);
  } else {
    names = NamesByExpressions(match, query);
  }
  CutTo(names, query.limit);
  return names;
}

Names SelectNames(Connection& db, const TableRecord& table, const PartitionQuery& query) {
  Names names = StoredCandidates(db, table, query);
  if (query.names || query.values) {
    const auto found = storage::FindPartitionSummaries(db, table.id, names);
    names.clear();
    for (const storage::PartitionSummary& partition : found) names.push_back(partition.name);
  }
  CutTo(names, query.limit);
  return names;
}

void CheckPartitionLimit(const Metastore& metastore, const TableRecord& table, size_t partitions) {
  if (partitions <= metastore.options.max_partitions) return;
  throw Error(ErrorCode::kFailed,
              "Number of partitions scanned (={}) on table '{}' exceeds limit (={}). Use a "
              "filter, fetch them by name in batches, or raise the server's --max_partitions",
              partitions, table.table.tableName, metastore.options.max_partitions);
}

Names NamesWithinLimit(const Metastore& metastore, Connection& db, const TableRecord& table,
                       const PartitionQuery& query) {
  if (query.ChoosesAll() && !query.limit) {
    CheckPartitionLimit(metastore, table, storage::CountPartitions(db, table.id));
  }
  Names names = StoredCandidates(db, table, query);
  CheckPartitionLimit(metastore, table, names.size());
  return names;
}

void ThrowNoSuchPartition(std::string_view name) {
  throw Error(ErrorCode::kNotFound, "partition values=[{}]",
              fmt::join(PartitionValuesOf(name), ", "));
}

void VisitPartitions(Connection& db, const TableRecord& table, const Names& names, bool must_exist,
                     const std::function<void(storage::PartitionRecord&)>& visit) {
  const int64_t stale_through = table.provenance.stale_through_version;
  size_t visited = 0;
  storage::ScanPartitions(db, table, names, [&](storage::PartitionRecord& record) {
    if (must_exist && record.name != names[visited]) ThrowNoSuchPartition(names[visited]);
    ++visited;
    if (stale_through > 0) Advance(table, record, event::Loaded{stale_through});
    visit(record);
  });
  if (must_exist && visited < names.size()) ThrowNoSuchPartition(names[visited]);
}

std::vector<storage::PartitionRecord> SelectPartitions(const Metastore& metastore, Connection& db,
                                                       const TableRecord& table,
                                                       const PartitionQuery& query) {
  const Names names = NamesWithinLimit(metastore, db, table, query);
  std::vector<storage::PartitionRecord> records;
  records.reserve(names.size());
  VisitPartitions(db, table, names, query.must_exist,
                  [&](storage::PartitionRecord& record) { records.push_back(std::move(record)); });
  CutTo(records, query.limit);
  return records;
}

}  // namespace statstore::catalog
