// The rules for catalog, database, table and function names.
#pragma once

#include <string>
#include <string_view>

#include "storage/names.h"

namespace statstore::catalog {

// Decodes "@catalog#database" and keeps the database's case, as it may be a pattern. A catalog in
// the name wins over `catalog`; with neither, it is the default one.
DatabaseName SplitCatalog(std::string_view database, std::string_view catalog = "");

// Names as clients send them, made names as stored.
DatabaseName NameDatabase(std::string_view database, std::string_view catalog = "");
TableName NameTable(std::string_view database, std::string_view table,
                    std::string_view catalog = "");

// Throws kInvalidObject unless `name` is 1 to 255 letters, digits and underscores. `what` is
// "database" or the like.
void ValidateName(std::string_view name, std::string_view what);

}  // namespace statstore::catalog
