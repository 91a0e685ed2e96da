#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>
#include <cstring>
#include <fstream>

#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "common/text.h"
#include "estimator/sql_script.h"

namespace statstore::cli {
namespace {

constexpr size_t kMaxScriptBytes = size_t{64} << 20;

wire::EstimatorRequest RequestFor(const Invocation& invocation, const std::string& sql) {
  wire::EstimatorRequest request;
  request.__set_sql(sql);
  request.__set_catalog(invocation.catalog);
  request.__set_database(invocation.database);
  request.__set_model(invocation.model);
  return request;
}

boost::json::object StepToJson(const wire::EstimateResult& result, size_t index) {
  const wire::EstimateStep& step = result.steps.at(index);
  boost::json::array children;
  for (const int32_t child : step.children) children.push_back(StepToJson(result, child));
  return {{"operation", step.operation}, {"rows", JsonNumber(step.rows)},
          {"rule", step.rule},           {"inputs", boost::json::value_from(step.inputs)},
          {"guess", step.guess},         {"children", std::move(children)}};
}

std::string ReadScript(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), file.gcount());
    if (text.size() > kMaxScriptBytes) {
      throw Error(ErrorCode::kInvalidInput, "{} is larger than {} MiB", path,
                  kMaxScriptBytes >> 20);
    }
  }
  if (!file.eof()) {
    throw Error(ErrorCode::kInvalidInput, "cannot read {}: {}", path, std::strerror(errno));
  }
  try {
    return boost::locale::conv::utf_to_utf<char>(text, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw Error(ErrorCode::kInvalidInput, "{} is not UTF-8 text; save it as UTF-8", path);
  }
}

}  // namespace

void Keys(const Invocation& invocation, const std::string& table_or_query) {
  const wire::UniqueKeysResult result =
      invocation.client.UniqueKeys(RequestFor(invocation, table_or_query));
  boost::json::array keys;
  std::vector<std::vector<std::string>> rows{{"key", "evidence", "nullable", "because"}};
  for (const wire::UniqueKey& key : result.keys) {
    const std::string evidence = Lower(wire::to_string(key.evidence));
    keys.push_back({{"columns", boost::json::value_from(key.columns)},
                    {"evidence", evidence},
                    {"nullable", key.nullable},
                    {"reason", key.reason}});
    rows.push_back({key.columns.empty() ? "at most one row"
                                        : fmt::format("({})", fmt::join(key.columns, ", ")),
                    evidence, key.nullable ? "yes" : "no", key.reason});
  }
  if (invocation.json) {
    PrintJson({{"keys", std::move(keys)}, {"notes", boost::json::value_from(result.notes)}});
    return;
  }
  fmt::print("{}", result.keys.empty() ? "No unique key was found.\n" : FormatTable(rows));
  for (const std::string& note : result.notes) fmt::print("note: {}\n", Printable(note));
}

void Estimate(const Invocation& invocation, const std::string& query) {
  const wire::EstimateResult result = invocation.client.Estimate(RequestFor(invocation, query));
  if (invocation.json) {
    PrintJson({{"rows", JsonNumber(result.rows)},
               {"upper_bound", OrNull(result.__isset.upper_bound, JsonNumber(result.upper_bound))},
               {"plan", StepToJson(result, 0)}});
  } else {
    fmt::print("{}\n", Trim(Printable(result.text)));
  }
}

void EstimateFile(const Invocation& invocation, const std::string& path) {
  const std::vector<std::string> queries = estimator::SplitSqlScript(ReadScript(path));
  if (queries.empty()) throw Error(ErrorCode::kInvalidInput, "{} holds no query", path);
  size_t failures = 0;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (!invocation.json) fmt::print("{}-- query {}\n", i > 0 ? "\n" : "", i + 1);
    try {
      Estimate(invocation, queries[i]);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kUnavailable) throw;
      ++failures;
      // A failed query keeps its line, so that answers stay in step with queries.
      if (invocation.json) {
        PrintJson({{"rows", nullptr},
                   {"upper_bound", nullptr},
                   {"plan", nullptr},
                   {"error", error.what()}});
      }
      std::fflush(stdout);
      fmt::print(stderr, "statstore: query {}: {}\n", i + 1, Printable(error.what()));
    }
  }
  if (failures > 0) {
    throw Error(ErrorCode::kFailed, "{} of {} queries failed", failures, queries.size());
  }
}

}  // namespace statstore::cli
