#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "common/calendar.h"
#include "common/text.h"

namespace statstore::cli {

void Locks(const Invocation& invocation) {
  boost::json::array locks;
  std::vector<std::vector<std::string>> rows{
      {"id", "object", "type", "state", "holder", "agent", "heartbeat"}};
  for (const wire::ShowLocksResponseElement& lock : invocation.client.ListLocks()) {
    const auto& set = lock.__isset;
    const std::string type = Lower(wire::to_string(lock.type));
    const std::string state = Lower(wire::to_string(lock.state));
    locks.push_back({{"id", lock.lockid},
                     {"catalog", lock.catname},
                     {"database", lock.dbname},
                     {"table", OrNull(set.tablename, lock.tablename)},
                     {"partition", OrNull(set.partname, lock.partname)},
                     {"type", type},
                     {"state", state},
                     {"blocked_by", OrNull(set.blockedByExtId, lock.blockedByExtId)},
                     {"user", lock.user},
                     {"host", lock.hostname},
                     {"agent", lock.agentInfo},
                     {"heartbeat_at", lock.lastheartbeat / 1000}});
    rows.push_back({std::to_string(lock.lockid),
                    lock.dbname + (set.tablename ? "." : "") + lock.tablename +
                        (set.partname ? "/" : "") + lock.partname,
                    type,
                    set.blockedByExtId ? fmt::format("waiting for {}", lock.blockedByExtId) : state,
                    lock.user + "@" + lock.hostname, lock.agentInfo,
                    Age(NowSeconds() - lock.lastheartbeat / 1000)});
  }
  if (invocation.json) {
    PrintJson({{"locks", std::move(locks)}});
  } else {
    fmt::print("{}", locks.empty() ? "No locks are held or awaited.\n" : FormatTable(rows));
  }
}

void Unlock(const Invocation& invocation, const std::string& id) {
  const auto number = ParseNumber<int64_t>(id);
  if (!number) {
    throw Error(ErrorCode::kInvalidInput, "'{}' is not a lock's id; `statstore locks` lists them",
                id);
  }
  invocation.client.ReleaseLock(*number);
  if (invocation.json) {
    PrintJson({{"released", *number}});
  } else {
    fmt::print("Released lock {}.\n", *number);
  }
}

}  // namespace statstore::cli
