// An in-memory StatsSource and a small warehouse, for the estimator's tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "common/error.h"
#include "estimator/estimator.h"
#include "estimator/plan/parser.h"

namespace statstore::estimator {

inline ColumnStats Integers(int64_t low, int64_t high, int64_t distinct, int64_t nulls = 0) {
  return {
      .kind = ValueKind::kInteger, .low = low, .high = high, .nulls = nulls, .distinct = distinct};
}

inline ColumnStats Strings(int64_t distinct, int64_t nulls = 0) {
  return {.kind = ValueKind::kString, .nulls = nulls, .distinct = distinct};
}

using PartitionValues = std::vector<std::optional<std::string>>;

class TestSource : public StatsSource {
 public:
  struct Table {
    TableSchema schema;
    ScanStats stats;
    // Each holds an equal part of the rows. Column statistics stay those of the whole table.
    std::vector<PartitionValues> partitions;
  };

  // A table with the same name is replaced.
  Table& Add(const std::string& name, std::optional<int64_t> rows,
             const std::vector<std::pair<std::string, ColumnStats>>& columns) {
    Table& table = tables[name] = {{"default", name}, {.rows = rows, .rows_source = "test"}};
    for (const auto& [column, stats] : columns) {
      table.schema.columns.push_back({column, std::string(KindName(stats.kind))});
      table.stats.columns[column] = {.stats = stats, .source = "test"};
    }
    return table;
  }

  void AddView(const std::string& name, const std::string& sql) {
    Add(name, {}, {}).schema.view_sql = sql;
  }

  std::optional<TableSchema> FindTable(const std::string& database,
                                       const std::string& name) override {
    const auto found = tables.find(name);
    if (found == tables.end() || found->second.schema.database != database) return std::nullopt;
    return found->second.schema;
  }

  std::shared_ptr<const ScanStats> ReadStats(const TableSchema& schema,
                                             const std::vector<std::string>& columns,
                                             const PartitionPredicate& keep) override {
    const Table& table = tables.at(schema.name);
    ScanStats stats = table.stats;
    std::erase_if(stats.columns,
                  [&](const auto& entry) { return std::ranges::count(columns, entry.first) == 0; });
    stats.partitions_read = stats.partitions_total = std::ssize(table.partitions);
    if (keep) {
      stats.partitions_read = std::ranges::count_if(table.partitions, keep);
      stats.whole_table_rows = stats.rows;
      stats.rows = *stats.rows * stats.partitions_read / stats.partitions_total;
    }
    return std::make_shared<ScanStats>(std::move(stats));
  }

  Estimate Explain(const std::string& sql, Model model = Model::kDefault) {
    return EstimateRows(*ParseQuery(sql), *this, {.model = model});
  }

  double Rows(const std::string& sql, Model model = Model::kDefault) {
    return Explain(sql, model).root.rows;
  }

  // Such as "likely a,b?; proved c", where "?" marks a nullable key.
  std::string Keys(const std::string& sql, Model model = Model::kDefault) {
    std::string text;
    for (const UniqueKey& key : FindUniqueKeys(*ParseQuery(sql), *this, {.model = model}).keys) {
      text += text.empty() ? "" : "; ";
      text += std::array{"proved", "declared", "likely"}.at(static_cast<size_t>(key.evidence));
      for (const std::string& column : key.columns) {
        text += (&column == key.columns.data() ? ' ' : ',') + column;
      }
      if (key.nullable) text += '?';
    }
    return text;
  }

  std::map<std::string, Table> tables;
};

// 100,000 sales to 1,000 customers in 10 regions.
class WarehouseTest : public testing::Test {
 protected:
  struct RowsCase {
    std::string sql;
    double rows;
  };

  WarehouseTest() {
    source.Add(
        "sales", 100'000,
        {{"id", Integers(1, 100'000, 100'000)},
         {"customer", Integers(1, 1'000, 1'000)},
         {"amount", Integers(1, 100, 100)},
         {"coupon", Integers(1, 50, 50, 80'000)},
         {"status", Strings(4)},
         {"day", {ValueKind::kDate, int64_t{18'262}, int64_t{19'261}, 0, 1'000}}});  // From 2020.
    source.Add("customers", 1'000,
               {{"id", Integers(1, 1'000, 1'000)},
                {"region", Integers(1, 10, 10)},
                {"name", Strings(500)}});
    source.Add("regions", 10, {{"id", Integers(1, 10, 10)}, {"zone", Strings(2)}});
  }

  // To within half a percent.
  void ExpectRows(const std::vector<RowsCase>& cases, Model model = Model::kDefault) {
    for (const auto& [sql, rows] : cases) {
      const Estimate estimate = source.Explain(sql, model);
      EXPECT_NEAR(estimate.root.rows, rows, rows * 0.005) << sql << '\n'
                                                          << RenderEstimate(estimate);
    }
  }

  void ExpectError(const std::string& sql, ErrorCode code, const std::string& message) {
    try {
      source.Rows(sql);
      ADD_FAILURE() << "No error for " << sql.substr(0, 200);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), code) << error.what();
      EXPECT_THAT(error.what(), testing::HasSubstr(message)) << sql.substr(0, 200);
    }
  }

  ScanStats::Column& Column(const std::string& table, const std::string& column) {
    return source.tables.at(table).stats.columns.at(column);
  }

  TestSource source;
};

}  // namespace statstore::estimator
