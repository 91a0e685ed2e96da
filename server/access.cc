#include "server/access.h"

#include <algorithm>

#include "common/text.h"

namespace statstore::server {
namespace {

std::vector<std::string> SplitPrincipals(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view name : Split(list, ',')) {
    if (!Trim(name).empty()) names.emplace_back(Trim(name));
  }
  return names;
}

}  // namespace

Access::Access(std::string_view readers, std::string_view writers)
    : readers_(SplitPrincipals(readers)), writers_(SplitPrincipals(writers)) {}

bool Access::MayWrite(const std::string& principal) const {
  const std::string user = principal.substr(0, principal.find_first_of("/@"));
  const size_t realm = principal.rfind('@');
  const std::string without_host =
      realm == std::string::npos ? principal : user + principal.substr(realm);
  const auto covers = [&](const std::string& name) {
    return name == principal || name == without_host;
  };
  if (std::ranges::any_of(readers_, covers) || std::ranges::count(readers_, user) > 0) return false;
  return writers_.empty() || std::ranges::any_of(writers_, covers);
}

}  // namespace statstore::server
