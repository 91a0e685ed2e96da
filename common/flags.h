#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statstore {

// Sets each flag from STATSTORE_<FLAG> in the environment, and then from the command line, where
// flags may stand anywhere. Returns the other arguments, or nothing after answering --help or
// --version. `defining_file` is the caller's __FILE__: only its flags are the program's own.
std::optional<std::vector<std::string>> ParseFlags(int argc, char** argv, std::string_view usage,
                                                   std::string_view defining_file);

// Whether the user set the flag, in either way.
bool FlagWasGiven(const char* name);

}  // namespace statstore
