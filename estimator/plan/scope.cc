#include "estimator/plan/scope.h"

#include <fmt/format.h>

#include "common/error.h"

namespace statstore::estimator {

bool Scope::Entry::IsUnder(std::span<const std::string> path) const {
  if (path.empty()) return !needs_qualifier;
  return path.back() == qualifier &&
         (path.size() == 1 || (path.size() == 2 && path.front() == database));
}

std::optional<ColumnId> Scope::Find(std::span<const std::string> path) const {
  const Entry* found = nullptr;
  for (const Entry& entry : entries) {
    if (entry.name != path.back() || !entry.IsUnder(path.first(path.size() - 1))) continue;
    if (found != nullptr && found->id != entry.id) {
      const auto spell = [](const Entry& e) {
        return e.qualifier.empty() ? e.name : e.qualifier + '.' + e.name;
      };
      throw Error(ErrorCode::kInvalidInput, "Column {} is ambiguous: it may be {} or {}",
                  fmt::join(path, "."), spell(*found), spell(entry));
    }
    found = &entry;
  }
  if (found != nullptr) return found->id;
  return outer != nullptr ? outer->Find(path) : std::nullopt;
}

Expr Scope::Resolve(const std::vector<std::string>& path) const {
  constexpr size_t kLongestColumnPath = 3;
  const std::string spelling = fmt::to_string(fmt::join(path, "."));
  for (size_t length = std::min(path.size(), kLongestColumnPath); length > 0; --length) {
    const auto column = std::span(path).first(length);
    const auto id = Find(column);
    if (!id) continue;
    if (length == path.size()) return Expr::Bound(*id, spelling);
    std::vector<std::string> members(path.begin() + static_cast<std::ptrdiff_t>(length),
                                     path.end());
    for (std::string& member : members) {
      if (member.find('.') != std::string::npos) member = fmt::format("`{}`", member);
    }
    const std::string field = fmt::to_string(fmt::join(members, "."));
    return Expr::Call("element", {Expr::Bound(*id, fmt::to_string(fmt::join(column, "."))),
                                  Expr::Literal(Value::String(field))});
  }
  throw Error(ErrorCode::kInvalidInput, "Unknown column {}", spelling);
}

std::vector<Scope::Entry> Scope::ExpandStar(const std::vector<std::string>& qualifier) const {
  std::vector<Entry> expanded;
  for (const Entry& entry : entries) {
    if (!entry.IsUnder(qualifier)) continue;
    expanded.push_back(entry);
    expanded.back().needs_qualifier = false;
  }
  if (expanded.empty() && !qualifier.empty()) {
    throw Error(ErrorCode::kInvalidInput, "Unknown table or alias in {}.*",
                fmt::join(qualifier, "."));
  }
  return expanded;
}

size_t Scope::TotalEntries() const {
  return entries.size() + (outer != nullptr ? outer->TotalEntries() : 0);
}

}  // namespace statstore::estimator
