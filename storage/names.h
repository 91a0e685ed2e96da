#pragma once

#include <string>

namespace statstore {

inline constexpr const char* kDefaultCatalog = "hive";
inline constexpr const char* kDefaultDatabase = "default";

// Names as stored: in lower case.
struct DatabaseName {
  std::string catalog;
  std::string database;
  bool operator==(const DatabaseName&) const = default;
};

struct TableName : DatabaseName {
  std::string table;
  bool operator==(const TableName&) const = default;

  // "db.table", as messages spell it.
  std::string ToString() const { return database + "." + table; }
};

}  // namespace statstore
