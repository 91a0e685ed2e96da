#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimator/expr/expression.h"

namespace statstore::estimator {

// The column names that an expression may use.
struct Scope {
  struct Entry {
    std::string database;
    std::string qualifier;
    std::string name;
    ColumnId id = 0;
    // A column that USING has merged is reached only through its table.
    bool needs_qualifier = false;

    // `path` is empty, a table or alias, or a database and a table.
    bool IsUnder(std::span<const std::string> path) const;
  };

  std::vector<Entry> entries;
  // Searched when no entry fits.
  const Scope* outer = nullptr;

  // Throws kInvalidInput when the name is ambiguous.
  std::optional<ColumnId> Find(std::span<const std::string> path) const;

  // The bound column, or a field of it. Throws kInvalidInput, naming it, when there is none.
  Expr Resolve(const std::vector<std::string>& path) const;

  // What `qualifier.*` stands for. Throws kInvalidInput for an unknown qualifier.
  std::vector<Entry> ExpandStar(const std::vector<std::string>& qualifier) const;

  // Of this scope and those around it.
  size_t TotalEntries() const;
};

}  // namespace statstore::estimator
