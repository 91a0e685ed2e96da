// Each command prints its answer to standard output and throws Error on failure.
#pragma once

#include <string>

#include "analyze/analyzer.h"
#include "client/client.h"
#include "warehouse/file_systems.h"

namespace statstore::cli {

struct AnalysisFlags {
  analyze::Settings settings;
  analyze::Level level = analyze::Level::kFull;
  bool force = false;
  std::string groups;
  // The path of a file of queries, or empty.
  std::string workload;
};

struct Invocation {
  Client& client;
  FileSystems& file_systems;
  std::string catalog;
  std::string database;
  wire::EstimationModel::type model = wire::EstimationModel::DEFAULT;
  bool json = false;
  // For keys.
  bool declare = false;
  // For keys and estimate.
  bool check_files = true;
  AnalysisFlags analysis;
};

wire::EstimatorRequest EstimatorRequestFor(const Invocation& invocation, const std::string& sql);

void Keys(const Invocation& invocation, const std::string& table_or_query);
void Estimate(const Invocation& invocation, const std::string& query);
// Answers every query in the file, in order, and then throws if any of them failed.
void EstimateFile(const Invocation& invocation, const std::string& path);

void Analyze(const Invocation& invocation, const std::string& database_or_table);
// These stop at the first statement that fails.
void Sql(const Invocation& invocation, const std::string& statements);
void SqlFile(const Invocation& invocation, const std::string& path);

void Describe(const Invocation& invocation, const std::string& table);

void Register(const Invocation& invocation, const std::string& table, const std::string& location);
void Sample(const Invocation& invocation, const std::string& directory);

void Locks(const Invocation& invocation);
void Unlock(const Invocation& invocation, const std::string& id);

}  // namespace statstore::cli
