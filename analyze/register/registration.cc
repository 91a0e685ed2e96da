#include "analyze/register/registration.h"

#include <fmt/format.h>

#include "StatStore.h"
#include "analyze/new_partitions.h"

namespace statstore::analyze {
namespace {

// Returns false if it was there already.
bool CreateDatabaseOf(Client& client, const wire::Table& table) {
  wire::Database database;
  database.name = table.dbName;
  database.__set_catalogName(table.catName);
  try {
    client.Call([&](wire::StatStoreClient& service) { service.create_database(database); });
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kAlreadyExists) throw;
    return false;
  }
}

// A metastore takes only a directory as a location. So, as Spark does for a single file, this gives
// a placeholder and leaves the true location to the "path" option.
void CreateRegisteredTable(wire::StatStoreClient& service, const std::string& database,
                           const DiscoveredTable& registration) {
  wire::Table table = registration.table;
  if (registration.is_one_file) {
    wire::Database owner;
    service.get_database(owner, database);
    table.sd.location = fmt::format("{}/{}-__PLACEHOLDER__", owner.locationUri, table.tableName);
  }
  service.create_table(table);
}

}  // namespace

bool StoreRegistrations(Client& client, std::span<const DiscoveredTable> registrations) {
  const wire::Table& first = registrations.front().table;
  const bool created_database = CreateDatabaseOf(client, first);
  const std::string database = fmt::format("@{}#{}", first.catName, first.dbName);
  std::vector<std::string> created;
  try {
    for (const DiscoveredTable& registration : registrations) {
      client.Call([&](wire::StatStoreClient& service) {
        CreateRegisteredTable(service, database, registration);
      });
      created.push_back(registration.table.tableName);
      AddPartitions(client, registration.table, registration.partitions, IfPresent::kFail);
    }
  } catch (const Error& error) {
    try {
      client.Call([&](wire::StatStoreClient& service) {
        for (const std::string& table : created) {
          service.drop_table(database, table, /*deleteData=*/false);
        }
        if (created_database) {
          service.drop_database(database, /*deleteData=*/false, /*cascade=*/false);
        }
      });
    } catch (const Error& undoing) {
      throw Error(error.code(), "{}; what was created in {} could not be dropped: {}", error.what(),
                  first.dbName, undoing.what());
    }
    throw;
  }
  return created_database;
}

}  // namespace statstore::analyze
