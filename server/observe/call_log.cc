#include "server/observe/call_log.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <glog/logging.h>

#include <boost/json.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>

#include "common/calendar.h"
#include "common/error.h"
#include "common/file_descriptor.h"

namespace statstore::server {
namespace {

constexpr size_t kLongestLoggedName = 2'000;
constexpr size_t kMostLoggedPartitions = 100;

// JSON must be UTF-8, and a client's names need not be.
boost::json::value LoggedName(const std::string& name) {
  if (name.empty()) return nullptr;
  return boost::json::string(
      boost::locale::conv::utf_to_utf<char>(name.substr(0, kLongestLoggedName)));
}

std::string DescribeCall(const Call& call, const std::string& method,
                         std::chrono::duration<double> time, std::string_view error) {
  boost::json::array objects;
  for (const std::string& name : call.objects) objects.push_back(LoggedName(name));
  boost::json::object line{
      {"time", fmt::format("{:%FT%TZ}", fmt::gmtime(NowSeconds()))},
      {"principal", LoggedName(call.principal)},
      {"claimed_user", LoggedName(call.session.claimed_user)},
      {"address", call.session.address},
      {"method", method},
      {"objects", std::move(objects)},
      {"outcome", error.empty() ? "ok" : error},
      {"milliseconds", std::chrono::round<std::chrono::milliseconds>(time).count()}};
  if (!call.partitions.empty()) {
    boost::json::array partitions;
    for (const std::vector<std::string>& values : call.partitions) {
      if (partitions.size() == kMostLoggedPartitions) break;
      partitions.push_back(LoggedName(fmt::to_string(fmt::join(values, "/"))));
    }
    line["partition_count"] = call.partitions.size();
    line["partitions"] = std::move(partitions);
  }
  return boost::json::serialize(line);
}

}  // namespace

CallLog::CallLog(Options options) : options_(std::move(options)) {
  if (!options_.audit_path.empty() && !AppendToAudit("")) {
    throw Error(ErrorCode::kInvalidInput, "cannot write to the audit log {}: {}",
                options_.audit_path, std::strerror(errno));
  }
}

// The file is opened for each line, so that rotating it needs no signal.
bool CallLog::AppendToAudit(std::string_view text) const {
  const FileDescriptor file(
      open(options_.audit_path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640));
  return file.get() >= 0 && write(file.get(), text.data(), text.size()) == std::ssize(text);
}

void CallLog::Record(const Call& call, const std::string& method, bool audited,
                     std::chrono::duration<double> time, std::string_view error) const {
  const bool slow = options_.slow.count() > 0 && time >= options_.slow;
  if (!slow && !audited) return;
  const std::string line = DescribeCall(call, method, time, error);
  LOG_IF(WARNING, slow) << "Slow call: " << line;
  if (!audited) return;
  if (options_.audit_path.empty()) {
    LOG(INFO) << "Audit: " << line;
  } else if (!AppendToAudit(line + "\n")) {
    PLOG(ERROR) << "Cannot write to the audit log: " << line;
  }
}

}  // namespace statstore::server
