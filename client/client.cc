#include "client/client.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include "StatStore.h"
#include "common/text.h"

namespace statstore {
namespace {

namespace thrift = apache::thrift;

constexpr uint16_t kDefaultPort = 9083;
constexpr int kConnectMillis = 10'000;

std::shared_ptr<thrift::transport::TSocket> SocketFor(std::string_view uri) {
  std::string_view host = uri.starts_with("thrift://") ? uri.substr(uri.find("//") + 2) : uri;
  if (host.ends_with('/')) host.remove_suffix(1);
  std::optional<uint16_t> port = kDefaultPort;
  if (const size_t colon = host.rfind(':');
      colon != std::string_view::npos && !host.ends_with(']')) {
    port = ParseNumber<uint16_t>(host.substr(colon + 1));
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (!port || host.empty() || host.find_first_of("/,") != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, "'{}' is not of the form thrift://HOST:PORT", uri);
  }
  return std::make_shared<thrift::transport::TSocket>(std::string(host), *port);
}

}  // namespace

Client::Client(std::string_view uri, std::chrono::seconds timeout) : uri_(uri) {
  // Thrift would print each failure as well as throw it.
  thrift::GlobalOutput.setOutputFunction([](const char* /*message*/) {});
  const auto socket = SocketFor(uri);
  const auto millis = static_cast<int>(std::chrono::milliseconds(timeout).count());
  socket->setConnTimeout(kConnectMillis);
  socket->setRecvTimeout(millis);
  socket->setSendTimeout(millis);
  const auto transport = std::make_shared<thrift::transport::TBufferedTransport>(socket);
  service_ = std::make_unique<wire::StatStoreClient>(
      std::make_shared<thrift::protocol::TBinaryProtocol>(transport));
  Call([&](wire::StatStoreClient& /*service*/) { transport->open(); });
}

Client::~Client() = default;

void Client::Call(const std::function<void(wire::StatStoreClient&)>& call) {
  try {
    call(*service_);
  } catch (const wire::NoSuchObjectException& error) {
    throw Error(ErrorCode::kNotFound, "{}", error.message);
  } catch (const wire::AlreadyExistsException& error) {
    throw Error(ErrorCode::kAlreadyExists, "{}", error.message);
  } catch (const wire::InvalidObjectException& error) {
    throw Error(ErrorCode::kInvalidObject, "{}", error.message);
  } catch (const wire::InvalidOperationException& error) {
    throw Error(ErrorCode::kInvalidOperation, "{}", error.message);
  } catch (const wire::InvalidInputException& error) {
    throw Error(ErrorCode::kInvalidInput, "{}", error.message);
  } catch (const wire::NoSuchLockException& error) {
    throw Error(ErrorCode::kNoSuchLock, "{}", error.message);
  } catch (const wire::MetaException& error) {
    throw Error(ErrorCode::kFailed, "{}", error.message);
  } catch (const thrift::transport::TTransportException& error) {
    connected_ = false;
    throw Error(ErrorCode::kUnavailable, "cannot reach the server at {}: {}", uri_, error.what());
  } catch (const thrift::TApplicationException& error) {
    const bool unknown = error.getType() == thrift::TApplicationException::UNKNOWN_METHOD;
    throw Error(unknown ? ErrorCode::kUnsupported : ErrorCode::kFailed, "{}{}", error.what(),
                unknown ? fmt::format("; is {} a statstore server?", uri_) : "");
  } catch (const thrift::TException& error) {
    throw Error(ErrorCode::kFailed, "{}", error.what());
  }
}

wire::EstimateResult Client::Estimate(const wire::EstimatorRequest& request) {
  wire::EstimateResult result;
  Call([&](wire::StatStoreClient& service) { service.estimate(result, request); });
  return result;
}

wire::UniqueKeysResult Client::UniqueKeys(const wire::EstimatorRequest& request) {
  wire::UniqueKeysResult result;
  Call([&](wire::StatStoreClient& service) { service.unique_keys(result, request); });
  return result;
}

wire::TableDescription Client::Describe(const wire::DescribeRequest& request) {
  wire::TableDescription result;
  Call([&](wire::StatStoreClient& service) { service.describe_table(result, request); });
  return result;
}

wire::QueryAnswer Client::Answer(const wire::EstimatorRequest& request) {
  wire::QueryAnswer result;
  Call([&](wire::StatStoreClient& service) { service.answer_query(result, request); });
  return result;
}

std::optional<std::vector<std::string>> Client::ListTables(const std::string& catalog,
                                                           const std::string& database) {
  const std::string name = fmt::format("@{}#{}", catalog, database);
  std::optional<std::vector<std::string>> tables;
  Call([&](wire::StatStoreClient& service) {
    try {
      wire::Database found;
      service.get_database(found, name);
    } catch (const wire::NoSuchObjectException&) {
      return;
    }
    service.get_all_tables(tables.emplace(), name);
  });
  return tables;
}

wire::Partition Client::GetPartition(const std::string& catalog, const std::string& database,
                                     const std::string& table, const std::string& name) {
  wire::Partition result;
  Call([&](wire::StatStoreClient& service) {
    service.get_partition_by_name(result, fmt::format("@{}#{}", catalog, database), table, name);
  });
  return result;
}

std::vector<std::vector<std::string>> Client::DeclaredKeys(const std::string& catalog,
                                                           const std::string& database,
                                                           const std::string& table) {
  wire::AllTableConstraintsRequest request;
  request.catName = catalog;
  request.dbName = database;
  request.tblName = table;
  wire::AllTableConstraintsResponse response;
  Call([&](wire::StatStoreClient& service) {
    service.get_all_table_constraints(response, request);
  });
  std::map<std::string, std::vector<std::string>> by_name;
  for (const auto& row : response.allTableConstraints.primaryKeys) {
    by_name[row.pk_name].push_back(row.column_name);
  }
  for (const auto& row : response.allTableConstraints.uniqueConstraints) {
    by_name[row.uk_name].push_back(row.column_name);
  }
  std::vector<std::vector<std::string>> keys;
  keys.reserve(by_name.size());
  for (auto& [name, columns] : by_name) keys.push_back(std::move(columns));
  return keys;
}

void Client::AddUniqueConstraints(const std::vector<wire::SQLUniqueConstraint>& rows) {
  wire::AddUniqueConstraintRequest request;
  request.uniqueConstraintCols = rows;
  Call([&](wire::StatStoreClient& service) { service.add_unique_constraint(request); });
}

wire::AnalysisPlan Client::PlanAnalysis(const wire::AnalysisPlanRequest& request) {
  wire::AnalysisPlan result;
  Call([&](wire::StatStoreClient& service) { service.plan_analysis(result, request); });
  return result;
}

wire::PublishResponse Client::PublishAnalysis(const wire::PublishRequest& request) {
  wire::PublishResponse result;
  Call([&](wire::StatStoreClient& service) { service.publish_analysis(result, request); });
  return result;
}

wire::TableTotals Client::GetTableTotals(const wire::TotalsRequest& request) {
  wire::TableTotals result;
  Call([&](wire::StatStoreClient& service) { service.get_table_totals(result, request); });
  return result;
}

std::vector<wire::ShowLocksResponseElement> Client::ListLocks() {
  wire::ShowLocksResponse response;
  Call([&](wire::StatStoreClient& service) { service.show_locks(response, {}); });
  return std::move(response.locks);
}

void Client::ReleaseLock(int64_t id) {
  wire::UnlockRequest request;
  request.lockid = id;
  Call([&](wire::StatStoreClient& service) { service.unlock(request); });
}

}  // namespace statstore
