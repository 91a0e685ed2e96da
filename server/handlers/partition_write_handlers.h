#pragma once

#include "catalog/objects/partition_reads.h"
#include "catalog/objects/partition_writes.h"
#include "catalog/objects/table_reads.h"
#include "server/handlers/base.h"

namespace statstore::server {

class PartitionWriteHandlers : public virtual HandlerBase {
 public:
  using Context = const wire::EnvironmentContext&;
  using Partitions = std::vector<wire::Partition>;

  void add_partition(wire::Partition& out, const wire::Partition& partition) override {
    add_partition_with_environment_context(out, partition, {});
  }
  void add_partition_with_environment_context(wire::Partition& out,
                                              const wire::Partition& partition,
                                              Context context) override {
    out = Add(OwnerOf(partition), {partition}, context).front();
  }
  int32_t add_partitions(const Partitions& partitions) override {
    if (partitions.empty()) return 0;
    return static_cast<int32_t>(Add(OwnerOf(partitions.front()), partitions, {}).size());
  }
  int32_t add_partitions_pspec(const std::vector<wire::PartitionSpec>& specs) override {
    Partitions partitions;
    for (const wire::PartitionSpec& spec : specs) Expand(spec, partitions);
    return add_partitions(partitions);
  }
  void add_partitions_req(wire::AddPartitionsResult& out,
                          const wire::AddPartitionsRequest& request) override {
    Partitions added = catalog::AddPartitions(
        store(), TableOf(request), WithColumns(request.parts, request),
        request.ifNotExists ? catalog::IfExists::kSkip : catalog::IfExists::kFail,
        request.environmentContext.properties);
    NotePartitions(added);
    if (!request.needResult) return;
    if (request.skipColumnSchemaForPartition && !added.empty()) {
      out.__set_partitionColSchema(added.front().sd.cols);
      for (wire::Partition& partition : added) partition.sd.cols.clear();
    }
    out.partitions = std::move(added);
    out.__isset.partitions = true;
  }

  void append_partition(wire::Partition& out, Text database, Text table,
                        const Strings& values) override {
    out = Append(Table(database, table), values, {});
  }
  void append_partition_with_environment_context(wire::Partition& out, Text database, Text table,
                                                 const Strings& values, Context context) override {
    out = Append(Table(database, table), values, context);
  }
  void append_partition_by_name(wire::Partition& out, Text database, Text table,
                                Text name) override {
    append_partition_by_name_with_environment_context(out, database, table, name, {});
  }
  void append_partition_by_name_with_environment_context(wire::Partition& out, Text database,
                                                         Text table, Text name,
                                                         Context context) override {
    const TableName owner = Table(database, table);
    out = Append(owner, ValuesNamed(owner, name), context);
  }
  void append_partition_req(wire::Partition& out,
                            const wire::AppendPartitionsRequest& request) override {
    const TableName owner = Table(request.dbName, request.tableName, request.catalogName);
    out = Append(owner, request.name.empty() ? request.partVals : ValuesNamed(owner, request.name),
                 request.environmentContext);
  }

  void alter_partition(Text database, Text table, const wire::Partition& partition) override {
    alter_partitions(database, table, {partition});
  }
  void alter_partition_with_environment_context(Text database, Text table,
                                                const wire::Partition& partition,
                                                Context context) override {
    alter_partitions_with_environment_context(database, table, {partition}, context);
  }
  void alter_partitions(Text database, Text table, const Partitions& partitions) override {
    alter_partitions_with_environment_context(database, table, partitions, {});
  }
  void alter_partitions_with_environment_context(Text database, Text table,
                                                 const Partitions& partitions,
                                                 Context context) override {
    NotePartitions(partitions);
    catalog::AlterPartitions(store(), Table(database, table), partitions, context.properties);
  }
  void alter_partitions_req(wire::AlterPartitionsResponse& /*out*/,
                            const wire::AlterPartitionsRequest& request) override {
    NotePartitions(request.partitions);
    catalog::AlterPartitions(store(), TableOf(request), WithColumns(request.partitions, request),
                             request.environmentContext.properties);
  }

  void rename_partition(Text database, Text table, const Strings& values,
                        const wire::Partition& renamed) override {
    call().partitions = {values, renamed.values};
    catalog::RenamePartition(store(), Table(database, table), values, renamed);
  }
  void rename_partition_req(wire::RenamePartitionResponse& /*out*/,
                            const wire::RenamePartitionRequest& request) override {
    call().partitions = {request.partVals, request.newPart.values};
    catalog::RenamePartition(store(), TableOf(request), request.partVals, request.newPart);
  }

  bool drop_partition(Text database, Text table, const Strings& values, bool delete_data) override {
    return DropOne(Table(database, table), {.values = values}, delete_data);
  }
  bool drop_partition_with_environment_context(Text database, Text table, const Strings& values,
                                               bool delete_data, Context /*context*/) override {
    return drop_partition(database, table, values, delete_data);
  }
  bool drop_partition_by_name(Text database, Text table, Text name, bool delete_data) override {
    return DropOne(Table(database, table), {.names = Strings{name}}, delete_data);
  }
  bool drop_partition_by_name_with_environment_context(Text database, Text table, Text name,
                                                       bool delete_data,
                                                       Context /*context*/) override {
    return drop_partition_by_name(database, table, name, delete_data);
  }
  bool drop_partition_req(const wire::DropPartitionRequest& request) override {
    return DropOne(TableOf(request),
                   request.partName.empty()
                       ? catalog::PartitionQuery{.values = request.partVals}
                       : catalog::PartitionQuery{.names = Strings{request.partName}},
                   request.deleteData);
  }
  void drop_partitions_req(wire::DropPartitionsResult& out,
                           const wire::DropPartitionsRequest& request) override {
    catalog::PartitionQuery query{.must_exist = !request.ifExists};
    if (request.parts.__isset.names) {
      query.names = request.parts.names;
    } else if (request.parts.__isset.exprs) {
      query.expressions.emplace();
      for (const auto& one : request.parts.exprs) query.expressions->push_back(one.expr);
    } else {
      throw Error(ErrorCode::kFailed, "Partition spec is not set");
    }
    out.partitions =
        catalog::DropPartitions(store(), TableOf(request), query, Deleting(request.deleteData));
    NotePartitions(out.partitions);
    out.__isset.partitions = request.needResult;
  }

 private:
  static TableName OwnerOf(const wire::Partition& partition) {
    return StoredName(partition.dbName, partition.tableName, partition.catName);
  }

  static void NotePartitions(const Partitions& partitions) {
    for (const wire::Partition& one : partitions) call().partitions.push_back(one.values);
  }

  Partitions Add(const TableName& table, const Partitions& partitions, Context context) {
    NotePartitions(partitions);
    return catalog::AddPartitions(store(), table, partitions, catalog::IfExists::kFail,
                                  context.properties);
  }

  wire::Partition Append(const TableName& table, const Strings& values, Context context) {
    wire::Partition partition;
    partition.values = values;
    return Add(table, {partition}, context).front();
  }

  Strings ValuesNamed(const TableName& table, Text name) {
    const auto pairs = ParsePartitionName(NormalizePartitionName(name));
    const Parameters by_key(pairs.begin(), pairs.end());
    const auto owner = catalog::GetTable(store(), table);
    Strings values;
    for (const wire::FieldSchema& key : owner->partitionKeys) {
      if (const auto value = FindParameter(by_key, key.name)) values.emplace_back(*value);
    }
    if (values.size() != pairs.size() || values.size() != owner->partitionKeys.size()) {
      throw Error(ErrorCode::kInvalidObject, "{} does not name the partition keys of {}", name,
                  table.ToString());
    }
    return values;
  }

  bool DropOne(const TableName& table, catalog::PartitionQuery query, bool delete_data) {
    query.must_exist = true;
    NotePartitions(catalog::DropPartitions(store(), table, query, Deleting(delete_data)));
    return true;
  }

  // Hive 4 may send the columns once for all partitions.
  template <typename Request>
  static Partitions WithColumns(Partitions partitions, const Request& request) {
    for (wire::Partition& partition : partitions) {
      if (request.skipColumnSchemaForPartition && partition.sd.cols.empty()) {
        partition.sd.cols = request.partitionColSchema;
      }
    }
    return partitions;
  }

  static void Expand(const wire::PartitionSpec& spec, Partitions& partitions) {
    const size_t first = partitions.size();
    std::ranges::copy(spec.partitionList.partitions, std::back_inserter(partitions));
    const auto& shared = spec.sharedSDPartitionSpec;
    for (const wire::PartitionWithoutSD& bare : shared.partitions) {
      wire::Partition& partition = partitions.emplace_back();
      partition.values = bare.values;
      partition.lastAccessTime = bare.lastAccessTime;
      partition.parameters = bare.parameters;
      if (!shared.__isset.sd) continue;
      partition.__set_sd(shared.sd);
      Text root = shared.sd.location.empty() ? spec.rootPath : shared.sd.location;
      partition.sd.location = bare.__isset.relativePath ? root + bare.relativePath : "";
    }
    for (size_t i = first; i < partitions.size(); ++i) {
      if (partitions[i].dbName.empty()) partitions[i].dbName = spec.dbName;
      if (partitions[i].tableName.empty()) partitions[i].tableName = spec.tableName;
      if (partitions[i].catName.empty()) partitions[i].catName = spec.catName;
    }
  }
};

}  // namespace statstore::server
