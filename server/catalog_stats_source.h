#pragma once

#include <string>

#include "catalog/metastore.h"
#include "estimator/stats_source.h"

namespace statstore::server {

// Gives the estimator the tables of one catalog.
class CatalogStatsSource : public estimator::StatsSource {
 public:
  CatalogStatsSource(catalog::Metastore& metastore, std::string catalog)
      : metastore_(metastore), catalog_(std::move(catalog)) {}

  std::optional<estimator::TableSchema> FindTable(const std::string& database,
                                                  const std::string& name) override;
  ScanStats ReadStats(const estimator::TableSchema& table, const std::vector<std::string>& columns,
                      const PartitionPredicate& keep) override;

 private:
  catalog::Metastore& metastore_;
  const std::string catalog_;
};

}  // namespace statstore::server
