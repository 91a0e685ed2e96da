#include <gflags/gflags.h>

#include <functional>
#include <map>

#include "cli/commands.h"
#include "cli/output.h"
#include "common/flags.h"

DEFINE_string(server, "thrift://127.0.0.1:9083", "The statstore server.");
DEFINE_string(catalog, "hive", "The catalog that holds the databases.");
DEFINE_string(database, "default", "The database of tables that are named without one.");
DEFINE_string(model, "default",
              "The estimator's rules: default, or hive for what Hive would assume.");
DEFINE_string(file, "", "For estimate: a UTF-8 file of queries, or - for standard input.");
DEFINE_bool(json, false, "Print each answer as one line of JSON.");

namespace statstore::cli {
namespace {

constexpr std::string_view kCliUsage = R"(usage: statstore [FLAGS] COMMAND

Commands:
  describe TABLE               a table's statistics and their age
  keys TABLE | "SELECT ..."    the columns that identify a row
  estimate "SELECT ..."        how many rows a query returns, and why
  estimate --file=queries.sql  the same for each query in a file
  locks                        the locks that are held or awaited
  unlock ID                    release a lock whose holder is gone
)";

// Checks the arguments before any connection is made.
std::function<void(const Invocation&)> ChooseCommand(const std::vector<std::string>& arguments) {
  using Command = void (*)(const Invocation&, const std::string&);
  static const std::map<std::string, std::pair<Command, std::string_view>> kWithArgument{
      {"describe", {Describe, "a table"}},
      {"keys", {Keys, "a table, or a query in quotes"}},
      {"estimate", {Estimate, "a query in quotes, or --file"}},
      {"unlock", {Unlock, "a lock's id"}}};
  if (arguments.empty()) throw Error(ErrorCode::kInvalidInput, "no command\n{}", kCliUsage);
  const std::string& name = arguments.front();
  if (name == "locks") {
    if (arguments.size() > 1) throw Error(ErrorCode::kInvalidInput, "locks takes no argument");
    return Locks;
  }
  const auto command = kWithArgument.find(name);
  if (command == kWithArgument.end()) {
    throw Error(ErrorCode::kInvalidInput, "unknown command '{}'\n{}", name, kCliUsage);
  }
  const bool from_file = name == "estimate" && !FLAGS_file.empty();
  if (arguments.size() != (from_file ? 1 : 2)) {
    throw Error(ErrorCode::kInvalidInput, "{} takes {}", name, command->second.second);
  }
  return [run = from_file ? EstimateFile : command->second.first,
          argument = from_file ? FLAGS_file : arguments[1]](const Invocation& invocation) {
    run(invocation, argument);
  };
}

void Run(const std::vector<std::string>& arguments) {
  const auto command = ChooseCommand(arguments);
  if (FLAGS_model != "default" && FLAGS_model != "hive") {
    throw Error(ErrorCode::kInvalidInput, "--model must be default or hive, not '{}'", FLAGS_model);
  }
  Client client(FLAGS_server);
  command({.client = client,
           .catalog = FLAGS_catalog,
           .database = FLAGS_database,
           .model =
               FLAGS_model == "hive" ? wire::EstimationModel::HIVE : wire::EstimationModel::DEFAULT,
           .json = FLAGS_json});
  if (std::fflush(stdout) != 0) throw Error(ErrorCode::kFailed, "cannot write the answer");
}

}  // namespace
}  // namespace statstore::cli

int main(int argc, char** argv) {
  try {
    const auto arguments = statstore::ParseFlags(argc, argv, statstore::cli::kCliUsage, __FILE__);
    if (arguments) statstore::cli::Run(*arguments);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "statstore: %s\n", statstore::cli::Printable(error.what()).c_str());
    return EXIT_FAILURE;
  }
}
