#pragma once

#include <string>
#include <vector>

#include "estimator/plan/stats_source.h"

namespace statstore::estimator {

// What a column's name says of the thing that it identifies.
class ColumnName {
 public:
  enum class Match {
    kNone,
    // `ship_addr_id` for `address_id`.
    kAbbreviated,
    // `billing_customer_id` for `customer_id`.
    kQualified,
    kSame,
  };

  // Of each of the table's columns, in order.
  static std::vector<ColumnName> AllOf(const TableSchema& table);

  // Whether it ends in a word such as `id`.
  bool is_identifier() const { return is_identifier_; }
  // Whether it identifies the rows of its own table, as `id` and `orders.order_id` do.
  bool names_own_table() const { return is_identifier_ && (stem_.empty() || stem_ == table_); }

  // How well it fits a column that refers to `key`.
  Match Refers(const ColumnName& key) const;

 private:
  // All are without underscores. The first lacks the prefix that the table's columns share, and the
  // stem also the word that makes it an identifier.
  std::string bare_;
  std::string stem_;
  std::string last_word_;
  // In the singular.
  std::string table_;
  bool is_identifier_ = false;
};

}  // namespace statstore::estimator
