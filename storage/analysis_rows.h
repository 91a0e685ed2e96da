// What `analyze` found, keyed by table and partition.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "storage/statistics_rows.h"
#include "stored_types.h"

namespace statstore::storage {

struct AnalysisRecord {
  int64_t partition_id = kTableLevel;
  // The table version that wrote or confirmed it.
  int64_t version = 0;
  stored::Analysis analysis;
};

// By partition id.
using Analyses = std::unordered_map<int64_t, AnalysisRecord>;

Analyses FindAnalyses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids);

struct AnalysisStanding {
  int64_t version = 0;
  std::string doubt;
};

// By partition id.
using AnalysisStandings = std::unordered_map<int64_t, AnalysisStanding>;

// Costs less than the whole records.
AnalysisStandings FindAnalysisStandings(Connection& db, int64_t table_id,
                                        const std::vector<int64_t>& partition_ids);

// The partitions among `records` in which some of the analysis's column statistics have since been
// replaced or deleted.
std::vector<int64_t> FindOverwritten(Connection& db, int64_t table_id, const std::string& engine,
                                     const std::vector<AnalysisRecord>& records);

// Gives `version` to the column statistics that still have their record's.
void RenewStatistics(Connection& db, int64_t table_id, const std::vector<AnalysisRecord>& records,
                     int64_t version);

// There is a synopsis for each record. An absent one keeps what is stored.
void PutAnalyses(Connection& db, int64_t table_id, const std::vector<AnalysisRecord>& records,
                 const std::vector<std::optional<std::string_view>>& synopses);

void DeleteAnalyses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids);

// Visits them in the order given. `visit` must not use the connection.
void ScanSynopses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids,
                  const std::function<void(int64_t partition_id, std::string_view)>& visit);

}  // namespace statstore::storage
