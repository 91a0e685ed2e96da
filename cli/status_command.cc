#include <fmt/format.h>

#include "analyze/status.h"
#include "cli/analyze_command.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "common/calendar.h"

namespace statstore::cli {
namespace {

// By StatisticsState.
constexpr std::array<const char*, 4> kStateNames{"fresh", "stale", "missing", "contradictory"};

const char* StateName(const analyze::TableStatus& status) {
  return kStateNames.at(status.state - wire::StatisticsState::FRESH);
}

std::vector<std::string> ParseStates(std::string_view text) {
  std::vector<std::string> states;
  for (const std::string_view name : Split(text, ',')) {
    if (Trim(name).empty()) continue;
    if (std::ranges::count(kStateNames, states.emplace_back(Lower(Trim(name)))) == 0) {
      throw Error(ErrorCode::kInvalidInput,
                  "--fail_on takes any of stale,missing,contradictory, not '{}'", name);
    }
  }
  return states;
}

// A table's worst partition does not hide the others.
bool HasAnyOf(const analyze::TableStatus& status, const std::vector<std::string>& states) {
  return std::ranges::any_of(states, [&](const std::string& state) {
    const auto place = std::ranges::find(kStateNames, state) - kStateNames.begin();
    return state == StateName(status) || (status.partitions && status.partitions->at(place) > 0);
  });
}

std::vector<TableRef> TablesToReport(const Invocation& invocation,
                                     const std::vector<std::string>& arguments) {
  std::vector<TableRef> tables;
  for (const std::string& name :
       arguments.empty() ? invocation.client.ListDatabases(invocation.catalog) : arguments) {
    std::ranges::copy(TablesNamed(invocation, name), std::back_inserter(tables));
  }
  return tables;
}

void PrintStatusJson(const std::string& table, const analyze::TableStatus& status, bool checked) {
  boost::json::value partitions;
  if (status.partitions) {
    boost::json::object& counts = partitions.emplace_object();
    for (size_t i = 0; i < kStateNames.size(); ++i)
      counts[kStateNames.at(i)] = status.partitions->at(i);
  }
  const int64_t at = status.analyzed_at.value_or(0);
  PrintJson({{"table", table},
             {"state", StateName(status)},
             {"cause", OrNull(!status.cause.empty(), status.cause)},
             {"source", OrNull(!status.sources.empty(), status.sources)},
             {"analyzed_at", OrNull(status.analyzed_at.has_value(), at)},
             {"age_seconds", OrNull(status.analyzed_at.has_value(), NowSeconds() - at)},
             {"partitions", partitions},
             {"unregistered_partitions", status.new_partitions},
             {"files_checked", checked && status.unchecked.empty()}});
}

std::vector<std::string> StatusRow(const std::string& table, const analyze::TableStatus& status) {
  std::vector<std::string> counts;
  for (size_t i = 0; status.partitions && i < kStateNames.size(); ++i) {
    if (const int64_t count = status.partitions->at(i); count > 0) {
      counts.push_back(WithSeparators(count) + " " + kStateNames.at(i));
    }
  }
  if (counts.empty()) counts.emplace_back(status.partitions ? "none" : "-");
  return {table,
          StateName(status),
          status.analyzed_at ? Age(NowSeconds() - *status.analyzed_at) : "-",
          status.sources.empty() ? "-" : status.sources,
          fmt::to_string(fmt::join(counts, ", ")),
          status.cause};
}

}  // namespace

void Status(const Invocation& invocation, const std::vector<std::string>& arguments) {
  const std::vector<std::string> fail_on = ParseStates(invocation.fail_on);
  std::vector<std::vector<std::string>> rows{
      {"table", "state", "analyzed", "source", "partitions", "why"}};
  int64_t failing = 0;
  for (const TableRef& table : TablesToReport(invocation, arguments)) {
    const std::string name = Lower(table.database + "." + table.table);
    const auto note = [&](std::string_view what, std::string_view why) {
      fmt::print(stderr, "note: {}: {}: {}\n", Printable(name), what, Printable(why));
    };
    analyze::TableStatus status;
    try {
      status = analyze::StatusOfTable(
          invocation.client, invocation.file_systems,
          invocation.check_files ? analyze::CheckFiles::kYes : analyze::CheckFiles::kNo,
          PlanRequestFor(table));
    } catch (const Error& error) {
      const bool dropped_meanwhile = error.code() == ErrorCode::kNotFound && table.listed;
      if (error.code() != ErrorCode::kUnsupported && !dropped_meanwhile) throw;
      note("left out", error.what());
      continue;
    }
    if (!status.unchecked.empty()) note("the files were not checked", status.unchecked);
    if (status.new_partitions > 0) {
      note("partition directories that are not registered",
           fmt::format("{}; to add them, run: statstore analyze --add_partitions {}",
                       status.new_partitions, name));
    }
    failing += HasAnyOf(status, fail_on) ? 1 : 0;
    if (invocation.json) {
      PrintStatusJson(name, status, invocation.check_files);
    } else {
      rows.push_back(StatusRow(name, status));
    }
  }
  if (!invocation.json) fmt::print("{}", rows.size() > 1 ? FormatTable(rows) : "No tables.\n");
  if (failing > 0) {
    throw Error(ErrorCode::kFailed, "{} {} statistics that are {}", failing,
                failing == 1 ? "table has" : "tables have", fmt::join(fail_on, " or "));
  }
}

}  // namespace statstore::cli
