#include "estimator/discovery/column_name.h"

#include <gtest/gtest.h>

namespace statstore::estimator {
namespace {

using Match = ColumnName::Match;

// The first of the columns.
ColumnName NameOf(const std::string& table, const std::vector<std::string>& columns) {
  TableSchema schema{.name = table};
  for (const std::string& column : columns) schema.columns.push_back({column});
  return ColumnName::AllOf(schema)[0];
}

TEST(ColumnNameTest, FitsTheHabitsOfNaming) {
  const auto refers = [](const std::string& column, const ColumnName& key) {
    return NameOf("orders", {column, "total"}).Refers(key);
  };
  EXPECT_EQ(refers("category_id", NameOf("dim_categories", {"id"})), Match::kSame);
  EXPECT_EQ(refers("address", NameOf("addresses", {"id"})), Match::kSame);
  EXPECT_EQ(refers("custkey", NameOf("customer", {"c_custkey", "c_name"})), Match::kSame);
  EXPECT_EQ(refers("owneruserid", NameOf("users", {"id"})), Match::kQualified);
  EXPECT_EQ(refers("parent_id", NameOf("orders", {"id"})), Match::kQualified);
  EXPECT_EQ(refers("ship_addr_id", NameOf("addresses", {"id"})), Match::kAbbreviated);
  EXPECT_EQ(refers("id", NameOf("users", {"id"})), Match::kNone);
  EXPECT_EQ(refers("user_count", NameOf("users", {"id"})), Match::kNone);
  EXPECT_TRUE(NameOf("stores", {"s_store_id", "s_name"}).names_own_table());
}

}  // namespace
}  // namespace statstore::estimator
