// Makes external tables from files that exist.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client/client.h"
#include "objects_types.h"
#include "warehouse/file_systems.h"

namespace statstore::analyze {

// A table that is not stored yet.
struct Registration {
  wire::Table table;
  // Their descriptors hold only a location.
  std::vector<wire::Partition> partitions;
  // "Parquet", "ORC" or "CSV".
  std::string format;
  // Whether the location is a file and not a directory.
  bool is_one_file = false;
  int64_t files = 0;
  int64_t bytes = 0;
  std::vector<std::string> notes;
};

// Describes the table that the files under `location`, or that one file, make. Throws Error, with
// the cause and the file, when they do not make one.
Registration PlanRegistration(FileSystems& file_systems, const Location& location,
                              const std::string& catalog, const std::string& database,
                              const std::string& table_name);

// Stores tables of one database, which is created if it is missing. On failure, drops whatever it
// stored before it throws. Returns whether it created the database.
bool StoreRegistrations(Client& client, std::span<const Registration> registrations);

}  // namespace statstore::analyze
