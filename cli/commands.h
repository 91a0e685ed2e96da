// Each command prints its answer to standard output and throws Error on failure.
#pragma once

#include <string>

#include "client/client.h"

namespace statstore::cli {

struct Invocation {
  Client& client;
  std::string catalog;
  std::string database;
  wire::EstimationModel::type model = wire::EstimationModel::DEFAULT;
  bool json = false;
};

void Keys(const Invocation& invocation, const std::string& table_or_query);
void Estimate(const Invocation& invocation, const std::string& query);
// Answers every query in the file, in order, and then throws if any of them failed.
void EstimateFile(const Invocation& invocation, const std::string& path);

void Describe(const Invocation& invocation, const std::string& table);

void Locks(const Invocation& invocation);
void Unlock(const Invocation& invocation, const std::string& id);

}  // namespace statstore::cli
