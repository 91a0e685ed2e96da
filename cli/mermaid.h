#pragma once

#include <string>

#include "discovery_types.h"

namespace statstore::cli {

// An entity-relationship diagram. Each table shows its first key and its foreign keys.
std::string DrawInMermaid(const wire::Discovery& found);

}  // namespace statstore::cli
