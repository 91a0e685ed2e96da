#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "catalog/cache/column_tree.h"
#include "catalog/cache/key_index.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// What a server has read of one table's partitions and statistics. All of it is true of one version
// of the table, and what is missing is read when it is asked for. For one thread at a time.
class TableImage {
 public:
  // Thrown by db(). The call can be repeated once there is a connection.
  struct NeedsDatabase : std::exception {};

  // Bytes that follow from a partition or its statistics, and from the table's own row.
  class Renderings {
   public:
    const std::string* Find(Slot slot) const;
    void Put(Slot slot, std::string bytes);
    void Erase(Slot slot);
    size_t bytes() const { return bytes_; }

   private:
    boost::unordered_flat_map<Slot, std::string> by_slot_;
    size_t bytes_ = 0;
  };

  // Renderings and single partitions' statistics are dropped when they exceed `spare_bytes`, and so
  // are the trees' lowest nodes.
  TableImage(storage::TableRecord table, size_t spare_bytes)
      : table_(std::move(table)), spare_bytes_(spare_bytes) {}

  // `db` sees the image's version of the table, or is null.
  void Attach(storage::Connection* db) { db_ = db; }
  storage::Connection& db() const;
  // Moves on to the version of `table`, which the attached connection sees. Returns false, having
  // changed nothing, if it is better to start anew.
  bool CatchUp(const storage::TableRecord& table);

  const storage::TableRecord& table() const { return table_; }
  const storage::PartitionSummary& summary(Slot slot) const { return summaries_[slot]; }
  // The partitions that have been read.
  const SlotSet& known() const { return known_; }
  bool complete() const { return complete_; }

  // Unknown names are skipped. The others keep their order.
  std::vector<Slot> Find(const std::vector<std::string>& names);
  // Sorted.
  std::vector<std::string> MatchingNames(const Filter& filter, StringDefault string_default);
  // Reads all that it lacks.
  const std::vector<Slot>& AllByName();

  Renderings& Rendered(const std::string& form) { return renderings_[form]; }
  ColumnTree& Tree(const std::string& engine, const std::string& column, ValueKind kind);

  // Invalidates references to renderings.
  void ShedSpare();
  size_t ApproximateBytes() const;

 private:
  void Complete();
  void Add(storage::PartitionSummary summary);
  void Forget(Slot slot);
  size_t SpareBytes() const;

  storage::TableRecord table_;
  const size_t spare_bytes_;
  storage::Connection* db_ = nullptr;

  // By slot. A dropped partition's slot is not used again.
  std::deque<storage::PartitionSummary> summaries_;
  SlotSet known_;
  bool complete_ = false;
  boost::unordered_flat_map<std::string_view, Slot, std::hash<std::string_view>> by_name_;
  boost::unordered_flat_map<int64_t, Slot> by_id_;
  size_t name_bytes_ = 0;
  // The slots before `ordered_slots_`, by name.
  std::vector<Slot> order_;
  Slot ordered_slots_ = 0;

  int64_t filters_ = 0;
  std::optional<PartitionKeyIndex> index_;
  std::map<std::string, Renderings> renderings_;
  std::map<std::tuple<std::string, std::string, ValueKind>, ColumnTree> trees_;
};

}  // namespace statstore::catalog
