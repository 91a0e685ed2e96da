// The service's methods, by name.
#pragma once

#include <string_view>

#include "server/transport/lanes.h"

namespace statstore::server {

bool IsKnownMethod(std::string_view method);

// Whether a known method may change anything stored. One that is not listed as harmless does.
bool MayChange(std::string_view method);

Lane LaneOf(std::string_view method);

// Whether all that it changes is how long something is held.
bool IsKeepAlive(std::string_view method);

}  // namespace statstore::server
