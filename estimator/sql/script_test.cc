#include "estimator/sql/script.h"

#include <gtest/gtest.h>

namespace statstore::estimator {
namespace {

TEST(SplitSqlScript, FindsTheStatements) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {"", {}},
      {"-- nothing\n;; /* here; */", {}},
      {"\xEF\xBB\xBFSELECT 1;\r\n-- it's two\r\nSELECT\r\n2\r\n", {"SELECT 1", "SELECT\r\n2"}},
      {R"(SELECT ';', "\";", `;` /* ; */; x)", {R"(SELECT ';', "\";", `;` /* ; */)", "x"}},
      {"SELECT 1\r\n\r\n-- two\nwith a as (select 1) select 2\n",
       {"SELECT 1", "with a as (select 1) select 2"}},
      {"SELECT a\nFROM t", {"SELECT a\nFROM t"}},
      {"WITH a AS (SELECT 1)\nSELECT 2", {"WITH a AS (SELECT 1)\nSELECT 2"}},
      {"SELECT 1 UNION\nSELECT 2", {"SELECT 1 UNION\nSELECT 2"}},
      {"SELECT 1; SELECT 'open;", {"SELECT 1", "SELECT 'open;"}}};
  for (const auto& [script, statements] : cases) {
    EXPECT_EQ(SplitSqlScript(script), statements) << script;
  }
}

}  // namespace
}  // namespace statstore::estimator
