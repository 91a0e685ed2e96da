#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/core/metastore.h"

namespace statstore::catalog {

void CreateFunction(Metastore& metastore, wire::Function function);
wire::Function GetFunction(Metastore& metastore, const DatabaseName& database,
                           const std::string& name);
// An empty database name means every database. An empty pattern means every function.
std::vector<wire::Function> ListFunctions(Metastore& metastore, const DatabaseName& database,
                                          const std::string& pattern);
// May rename the function, also into another database.
void AlterFunction(Metastore& metastore, const DatabaseName& database, const std::string& name,
                   wire::Function changed);
void DropFunction(Metastore& metastore, const DatabaseName& database, const std::string& name);

}  // namespace statstore::catalog
