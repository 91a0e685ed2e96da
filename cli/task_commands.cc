// The steps of a distributed ANALYZE. They pass the structs of tasks.thrift.
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TFDTransport.h>
#include <unistd.h>

#include "analyze/distributed/steps.h"
#include "cli/analyze_command.h"
#include "cli/json_output.h"

namespace statstore::cli {
namespace {

apache::thrift::protocol::TBinaryProtocol ProtocolOn(int descriptor) {
  namespace transport = apache::thrift::transport;
  if (isatty(descriptor) != 0) {
    throw Error(ErrorCode::kInvalidInput,
                "split, collect and commit are for schedulers, and pass binary data through pipes");
  }
  const auto limits = std::make_shared<apache::thrift::TConfiguration>(INT32_MAX);
  return {std::make_shared<transport::TBufferedTransport>(
      std::make_shared<transport::TFDTransport>(descriptor), limits)};
}

template <typename Second>
std::pair<wire::ScanSetup, Second> ReadSetupAnd(std::string_view name) {
  std::pair<wire::ScanSetup, Second> input;
  auto protocol = ProtocolOn(STDIN_FILENO);
  try {
    input.first.read(&protocol);
    input.second.read(&protocol);
  } catch (const apache::thrift::TException& error) {
    throw Error(ErrorCode::kInvalidInput, "standard input must hold a ScanSetup and a {}: {}", name,
                error.what());
  }
  return input;
}

}  // namespace

void SplitIntoTasks(const Invocation& invocation, const std::string& table) {
  auto protocol = ProtocolOn(STDOUT_FILENO);
  analyze::SplitTable(invocation.client, invocation.file_systems,
                      RequestsFor(invocation, {ParseTableName(invocation, table)}).front(),
                      invocation.analysis.split)
      .write(&protocol);
  protocol.getTransport()->flush();
}

void CollectTask(const Invocation& invocation) {
  const auto [setup, task] = ReadSetupAnd<wire::ScanTask>("ScanTask");
  analyze::CollectTask(invocation.client, invocation.file_systems, setup, task,
                       invocation.analysis.settings.resources);
}

void CommitTasks(const Invocation& invocation) {
  const auto [setup, commit] = ReadSetupAnd<wire::RunCommit>("RunCommit");
  // The merge takes as long as the run is large.
  Client patient(invocation.server, Client::kNoTimeout);
  const analyze::JobOutcome outcome =
      analyze::CommitJob(patient, invocation.file_systems, setup, commit);
  PrintJson({{"partitions_scanned", outcome.scanned},
             {"rows_scanned", outcome.run.rows},
             {"missing_tasks", boost::json::value_from(outcome.run.missing_tasks)},
             {"incomplete", boost::json::value_from(outcome.run.incomplete)},
             {"inaccurate", boost::json::value_from(outcome.run.inaccurate)}});
}

}  // namespace statstore::cli
