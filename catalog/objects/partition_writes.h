// Each of these changes all of its partitions or none.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalog/core/metastore.h"
#include "catalog/core/partition_selection.h"
#include "common/text.h"

namespace statstore::catalog {

enum class IfExists { kFail, kSkip };

// Returns the partitions that were added. One without a storage descriptor gets the table's.
std::vector<wire::Partition> AddPartitions(Metastore& metastore, const TableName& table,
                                           const std::vector<wire::Partition>& partitions,
                                           IfExists if_exists, const Parameters& context);

void AlterPartitions(Metastore& metastore, const TableName& table,
                     const std::vector<wire::Partition>& partitions, const Parameters& context);

// A managed table's partition moves to the new name's default location. Statistics follow it.
void RenamePartition(Metastore& metastore, const TableName& table,
                     const std::vector<std::string>& old_values, const wire::Partition& renamed);

// Returns the partitions that were dropped.
std::vector<wire::Partition> DropPartitions(Metastore& metastore, const TableName& table,
                                            const PartitionQuery& query, DeleteData delete_data);

// The steps of adding partitions, within a transaction that has locked the table.
std::string NameOfPartition(const storage::TableRecord& table, const wire::Partition& partition);
storage::PartitionRecord NewPartitionRecord(const storage::TableRecord& table,
                                            const std::string& name, const wire::Partition& sent);
void InsertAndIndex(storage::Connection& db, const storage::TableRecord& table,
                    std::vector<storage::PartitionRecord>& records);

// Needed when a partition key changes its type.
void RebuildPartitionIndex(storage::Connection& db, const storage::TableRecord& table);

// Collects the statistics that changes to partitions' columns have made meaningless.
class OutdatedStatistics {
 public:
  // Also clears the columns' accuracy flags in `record`.
  void Note(storage::PartitionRecord& record, const std::vector<wire::FieldSchema>& old_columns);
  void Delete(storage::Connection& db, int64_t table_id) const;

 private:
  std::map<std::vector<std::string>, std::vector<int64_t>> partitions_by_columns_;
};

}  // namespace statstore::catalog
