#include "analyze/register/registration.h"

#include <fmt/format.h>

#include "StatStore.h"

namespace statstore::analyze {
namespace {

constexpr size_t kPartitionsPerAdd = 500;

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

void AddRegisteredPartitions(Client& client, const DiscoveredTable& registration) {
  std::vector<wire::Partition> batch;
  for (const wire::Partition& partition : registration.partitions) {
    batch.push_back(partition);
    batch.back().__set_sd(registration.table.sd);
    batch.back().sd.__set_location(partition.sd.location);
    if (batch.size() < kPartitionsPerAdd && &partition != &registration.partitions.back()) continue;
    client.Call([&](wire::StatStoreClient& service) { service.add_partitions(batch); });
    batch.clear();
  }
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
      AddRegisteredPartitions(client, registration);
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
