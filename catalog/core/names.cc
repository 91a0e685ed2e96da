#include "catalog/core/names.h"

#include <algorithm>

#include "common/error.h"
#include "common/text.h"

namespace statstore::catalog {
namespace {

constexpr size_t kMaxNameLength = 255;

}  // namespace

DatabaseName SplitCatalog(std::string_view database, std::string_view catalog) {
  if (database.starts_with('@')) {
    const size_t mark = database.find('#');
    if (mark == std::string_view::npos) {
      throw Error(ErrorCode::kFailed, "{} starts with '@' but is not of the form @catalog#database",
                  database);
    }
    catalog = database.substr(1, mark - 1);
    database.remove_prefix(mark + 1);
    if (database == "!") database = "";
  }
  return {catalog.empty() ? kDefaultCatalog : Lower(Trim(catalog)), std::string(database)};
}

DatabaseName NameDatabase(std::string_view database, std::string_view catalog) {
  DatabaseName name = SplitCatalog(database, catalog);
  name.database = Lower(Trim(name.database));
  return name;
}

TableName NameTable(std::string_view database, std::string_view table, std::string_view catalog) {
  return {NameDatabase(database, catalog), Lower(Trim(table))};
}

void ValidateName(std::string_view name, std::string_view what) {
  const bool plain = std::ranges::all_of(
      name, [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_'); });
  if (name.empty() || name.size() > kMaxNameLength || !plain) {
    throw Error(ErrorCode::kInvalidObject,
                "{} is not a valid {} name: use 1 to {} letters, digits and underscores",
                name.substr(0, kMaxNameLength + 1), what, kMaxNameLength);
  }
}

}  // namespace statstore::catalog
