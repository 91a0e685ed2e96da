#pragma once

#include <string_view>

namespace statstore::analyze {

// A program that reads ORC must call RunOrcWorker, and nothing else, when this is its one argument.
inline constexpr std::string_view kOrcWorkerArgument = "--orc_worker";

// Answers the OrcFile at the other end of standard input, until that closes.
void RunOrcWorker();

}  // namespace statstore::analyze
