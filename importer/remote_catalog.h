#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/client.h"

namespace statstore::importer {

// By lower-case name. Each holds the rows of one constraint, in key order.
using Constraints = std::map<std::string, wire::SQLAllTableConstraints>;

// One catalog of a metastore, through calls that Hive 2.3, Hive 4 and statstore all have. Lists of
// names are sorted.
class RemoteCatalog {
 public:
  RemoteCatalog(Client& client, std::string name) : client_(client), name_(std::move(name)) {}

  Client& client() const { return client_; }
  const std::string& name() const { return name_; }

  // These two are of the whole metastore, and empty for Hive 2.3.
  std::string InstallationId() const;
  std::vector<std::string> CatalogNames() const;
  wire::Catalog GetCatalog() const;
  std::vector<std::string> DatabaseNames() const;
  wire::Database GetDatabase(const std::string& database) const;
  // By lower-case name.
  std::map<std::string, wire::Function> Functions(const std::string& database) const;
  std::vector<std::string> TableNames(const std::string& database) const;
  std::vector<std::string> PartitionNames(const std::string& database,
                                          const std::string& table) const;
  Constraints GetConstraints(const std::string& database, const std::string& table) const;

  // These two fill in `colStats`, sorted by column. Partitions are by name.
  wire::Table GetTable(const std::string& database, const std::string& table) const;
  std::map<std::string, wire::Partition> GetPartitions(const wire::Table& table,
                                                       const std::vector<std::string>& names) const;

  void AddConstraint(const wire::SQLAllTableConstraints& rows) const;
  void DropConstraint(const std::string& database, const std::string& table,
                      const std::string& name) const;
  // None of these deletes a file.
  void DropDatabase(const std::string& database) const;
  void DropFunction(const std::string& database, const std::string& name) const;
  void DropTable(const std::string& database, const std::string& table) const;
  void DropPartitions(const std::string& database, const std::string& table,
                      const std::vector<std::string>& names) const;

 private:
  std::string Qualified(const std::string& database) const;

  Client& client_;
  const std::string name_;
};

std::string NameOf(const wire::Table& table, const wire::Partition& partition);

inline constexpr const char* kAcidUnsupported = "Hive ACID tables are not supported";

// Why statstore cannot hold the table, if it cannot.
std::optional<std::string> WhyUnsupported(const wire::Table& table);

}  // namespace statstore::importer
