#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "estimator/model/synopsis/sampled_relation.h"

namespace statstore::estimator {

// Sorts the columns that some of a block's tables are joined on into classes of equal ones.
class EqualColumns {
 public:
  // A bit for each class.
  using Classes = uint64_t;
  struct Member {
    size_t table;
    ColumnId column;
    Classes its_class;
  };

  // Only equalities between the tables `within` count. There are at most 64.
  EqualColumns(const JoinBlock& block, const std::vector<ColumnEquality>& equalities,
               TableSet within);

  const std::vector<ColumnEquality>& equalities() const { return equalities_; }
  const std::vector<Member>& members() const { return members_; }
  Classes Of(size_t table) const { return classes_[table]; }
  // Those that it shares with any of `others`.
  Classes Shared(size_t table, TableSet others) const;
  // Whether two of its own columns are equal, which a key cannot express.
  bool Repeats(size_t table) const { return Holds(repeating_, table); }
  // One for each of the classes, in their order.
  std::vector<ColumnId> Columns(size_t table, Classes classes) const;

  // The keys of two tables on all the classes that they share, in matching order. Nothing if they
  // cannot be made.
  std::optional<BySide<const KeyIndex*>> Keys(const std::vector<FilteredTable::Ptr>& tables,
                                              BySide<size_t> pair) const;

 private:
  std::vector<ColumnEquality> equalities_;
  // By class.
  std::vector<Member> members_;
  std::vector<Classes> classes_;
  TableSet repeating_ = 0;
};

// The tables of a set, ascending.
std::vector<size_t> Members(TableSet set);

}  // namespace statstore::estimator
