#include "common/flags.h"

#include <gflags/gflags.h>

#include <algorithm>
#include <cstdlib>

#include "common/error.h"

DECLARE_bool(help);
DECLARE_bool(version);

namespace statstore {

std::optional<std::vector<std::string>> ParseFlags(int argc, char** argv, std::string_view usage,
                                                   std::string_view defining_file) {
  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  std::erase_if(flags, [&](const auto& flag) { return flag.filename != defining_file; });
  for (const gflags::CommandLineFlagInfo& flag : flags) {
    std::string variable = "STATSTORE_" + flag.name;
    std::ranges::transform(variable, variable.begin(), ::toupper);
    const char* value = std::getenv(variable.c_str());
    if (value != nullptr && gflags::SetCommandLineOption(flag.name.c_str(), value).empty()) {
      throw Error(ErrorCode::kInvalidInput, "{} is not a valid {}", variable, flag.type);
    }
  }
  gflags::ParseCommandLineNonHelpFlags(&argc, &argv, /*remove_flags=*/true);

  if (FLAGS_version) fmt::print("statstore {}\n", STATSTORE_VERSION);
  if (FLAGS_help) {
    fmt::print("{}\nFlags, each of which also reads STATSTORE_<FLAG> from the environment:\n",
               usage);
    for (const gflags::CommandLineFlagInfo& flag : flags) {
      fmt::print("  --{}={}\n      {}\n", flag.name, flag.default_value, flag.description);
    }
  }
  if (FLAGS_version || FLAGS_help) return std::nullopt;
  return std::vector<std::string>(argv + 1, argv + argc);
}

bool FlagWasGiven(const char* name) {
  return !gflags::GetCommandLineFlagInfoOrDie(name).is_default;
}

}  // namespace statstore
