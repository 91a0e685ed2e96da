// What an alter changes about the rows and values that an engine reads from the same files.
#pragma once

#include "common/text.h"
#include "objects_types.h"

namespace statstore::catalog {

// Whether the two have another format, or other options for its reader. Locations are not compared.
bool ReadDifferently(const wire::StorageDescriptor& a, const wire::StorageDescriptor& b);
// The same for the options among two tables' own parameters.
bool ReadDifferently(const Parameters& a, const Parameters& b);

// The names of the old columns that are now at another place.
std::vector<std::string> MovedColumns(const std::vector<wire::FieldSchema>& old_columns,
                                      const std::vector<wire::FieldSchema>& new_columns);

}  // namespace statstore::catalog
