#include <gflags/gflags.h>

#include <functional>
#include <map>
#include <thread>

#include "cli/commands.h"
#include "cli/output.h"
#include "common/flags.h"

DEFINE_string(server, "thrift://127.0.0.1:9083", "The statstore server.");
DEFINE_string(catalog, "hive", "The catalog that holds the databases.");
DEFINE_string(database, "default", "The database of tables that are named without one.");
DEFINE_string(model, "default",
              "The estimator's rules: default, or hive for what Hive would assume.");
DEFINE_string(file, "",
              "For estimate and sql: a UTF-8 file of statements, or - for standard input.");
DEFINE_bool(declare, false, "For keys: publish the table's proved keys as constraints.");
DEFINE_bool(check_files, true,
            "For keys and estimate: list the files, to notice changes that void a proof or bound.");
DEFINE_string(level, "full",
              "For analyze: full, or basic for only nulls, bounds, lengths and distinct counts.");
DEFINE_bool(force, false, "For analyze: read partitions that have not changed too.");
DEFINE_bool(reliable, false, "For analyze: publish nothing unless every partition can be read.");
DEFINE_string(groups, "", "For analyze: columns to count and check together, as a,b;c,d.");
DEFINE_string(workload, "", "For analyze: a UTF-8 file of queries, whose joins give more groups.");
DEFINE_uint32(threads, 0, "For analyze: the most threads that read files. 0 is one for each core.");
DEFINE_uint32(memory_mb, 900, "For analyze: the memory to stay within, in MiB.");
DEFINE_string(s3_endpoint, "", "The URL of an S3-compatible store, in place of AWS.");
DEFINE_bool(json, false, "Print each answer as one line of JSON.");

namespace statstore::cli {
namespace {

constexpr std::string_view kCliUsage = R"(usage: statstore [FLAGS] COMMAND

Commands:
  sample [DIRECTORY]           make a small warehouse to try things on
  register TABLE LOCATION      make a table of existing Parquet, ORC or CSV files
  analyze DB | DB.TABLE        collect statistics from the files that have changed
  sql "STATEMENT"              ANALYZE TABLE, DESCRIBE, or SELECT count, min and max
  describe TABLE               a table's statistics, and whether they are stale
  keys TABLE | "SELECT ..."    the columns that identify a row
  estimate "SELECT ..."        how many rows a query returns, and why
  estimate --file=queries.sql  the same for each query in a file
  locks                        the locks that are held or awaited
  unlock ID                    release a lock whose holder is gone
)";

constexpr uint32_t kLeastMemoryMb = 128;
constexpr uint32_t kMostThreads = 1'024;

using Arguments = std::vector<std::string>;

struct Command {
  // How many arguments it takes, and what they are.
  size_t fewest;
  size_t most;
  std::string_view takes;
  std::function<void(const Invocation&, const Arguments&)> run;
};

// A command of one argument, or of none if it has a form for --file and that is given.
Command WithArgument(std::string_view takes, decltype(&Describe) run,
                     decltype(&Describe) run_file = nullptr) {
  if (run_file != nullptr && !FLAGS_file.empty()) {
    return {0, 0, takes,
            [=](auto& invocation, auto& /*none*/) { run_file(invocation, FLAGS_file); }};
  }
  return {1, 1, takes, [=](auto& invocation, auto& given) { run(invocation, given[0]); }};
}

// Checks the arguments before any connection is made.
Command ChooseCommand(const Arguments& arguments) {
  const std::map<std::string, Command> commands{
      {"analyze", WithArgument("a database or a table", Analyze)},
      {"describe", WithArgument("a table", Describe)},
      {"estimate", WithArgument("a query in quotes, or --file", Estimate, EstimateFile)},
      {"keys", WithArgument("a table, or a query in quotes", Keys)},
      {"sql", WithArgument("a statement in quotes, or --file", Sql, SqlFile)},
      {"unlock", WithArgument("a lock's id", Unlock)},
      {"locks", {0, 0, "no argument", [](auto& invocation, auto& /*none*/) { Locks(invocation); }}},
      {"register",
       {2, 2, "a table's name and a location",
        [](auto& invocation, auto& given) { Register(invocation, given[0], given[1]); }}},
      {"sample", {0, 1, "at most a directory", [](auto& invocation, auto& given) {
                    Sample(invocation, given.empty() ? "sample-warehouse" : given[0]);
                  }}}};
  if (arguments.empty()) throw Error(ErrorCode::kInvalidInput, "no command\n{}", kCliUsage);
  const auto found = commands.find(arguments.front());
  if (found == commands.end()) {
    throw Error(ErrorCode::kInvalidInput, "unknown command '{}'\n{}", arguments.front(), kCliUsage);
  }
  const auto& [name, command] = *found;
  if (arguments.size() - 1 < command.fewest || arguments.size() - 1 > command.most) {
    throw Error(ErrorCode::kInvalidInput, "{} takes {}", name, command.takes);
  }
  return command;
}

AnalysisFlags ReadAnalysisFlags() {
  if (FLAGS_level != "full" && FLAGS_level != "basic") {
    throw Error(ErrorCode::kInvalidInput, "--level must be full or basic, not '{}'", FLAGS_level);
  }
  if (FLAGS_level == "basic" && !(FLAGS_groups.empty() && FLAGS_workload.empty())) {
    throw Error(ErrorCode::kInvalidInput, "--groups and --workload need --level=full");
  }
  if (FLAGS_memory_mb < kLeastMemoryMb) {
    throw Error(ErrorCode::kInvalidInput, "--memory_mb must be at least {}", kLeastMemoryMb);
  }
  const uint32_t threads = FLAGS_threads > 0 ? FLAGS_threads : std::thread::hardware_concurrency();
  return {
      .settings = {.resources = {.threads = static_cast<int>(std::clamp(threads, 1U, kMostThreads)),
                                 .memory_bytes = int64_t{FLAGS_memory_mb} << 20},
                   .reliable = FLAGS_reliable},
      .level = FLAGS_level == "basic" ? analyze::Level::kBasic : analyze::Level::kFull,
      .force = FLAGS_force,
      .groups = FLAGS_groups,
      .workload = FLAGS_workload};
}

void Run(const std::vector<std::string>& arguments) {
  const auto command = ChooseCommand(arguments);
  if (FLAGS_model != "default" && FLAGS_model != "hive") {
    throw Error(ErrorCode::kInvalidInput, "--model must be default or hive, not '{}'", FLAGS_model);
  }
  const AnalysisFlags analysis = ReadAnalysisFlags();
  Client client(FLAGS_server);
  FileSystems file_systems(FLAGS_s3_endpoint);
  command.run({.client = client,
               .file_systems = file_systems,
               .catalog = FLAGS_catalog,
               .database = FLAGS_database,
               .model = FLAGS_model == "hive" ? wire::EstimationModel::HIVE
                                              : wire::EstimationModel::DEFAULT,
               .json = FLAGS_json,
               .declare = FLAGS_declare,
               .check_files = FLAGS_check_files,
               .analysis = analysis},
              {arguments.begin() + 1, arguments.end()});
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
