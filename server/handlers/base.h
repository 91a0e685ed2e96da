// The handlers translate between Thrift calls and the catalog, and hold no rules of their own.
// Each header here implements one subject's methods. Only service.cc includes them, so that the
// generated service header is compiled once.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "StatStore.h"
#include "catalog/metastore.h"
#include "catalog/naming.h"
#include "catalog/rendered_reads.h"
#include "server/reply_writer.h"
#include "server/service.h"
#include "server/session.h"

namespace statstore::server {

class HandlerBase : public virtual wire::StatStoreIf {
 protected:
  using Text = const std::string&;
  using Strings = std::vector<std::string>;

  virtual catalog::Metastore& store() const = 0;
  virtual const ServiceOptions& options() const = 0;

  static Session& session() { return *Session::current; }

  // Fills the reply's first list or map, which the handler leaves empty.
  static void ReplyWith(catalog::RenderedList list) {
    session().elements = {list.count, std::move(list.bytes)};
  }

  static DatabaseName Database(Text database, Text catalog = "") {
    if (database.starts_with('@') || !catalog.empty()) session().Reveal(Generation::kHive3);
    return catalog::NameDatabase(database, catalog);
  }

  static TableName Table(Text database, Text table, Text catalog = "") {
    const DatabaseName owner = Database(database, catalog);
    return catalog::NameTable(owner.database, table, owner.catalog);
  }

  // For the many requests that spell these three fields alike.
  template <typename Request>
  static TableName TableOf(const Request& request) {
    if constexpr (requires { request.tblName; }) {
      return Table(request.dbName, request.tblName, request.catName);
    } else {
      return Table(request.dbName, request.tableName, request.catName);
    }
  }

  // A negative maximum means no limit.
  static std::optional<size_t> Limit(int32_t maximum) {
    return maximum < 0 ? std::nullopt : std::optional<size_t>(maximum);
  }

  static catalog::DeleteData Deleting(bool delete_data) {
    return delete_data ? catalog::DeleteData::kYes : catalog::DeleteData::kNo;
  }

  template <typename Call>
  static void IgnoringAbsence(bool ignore, const Call& call) {
    try {
      call();
    } catch (const Error& error) {
      if (!ignore || error.code() != ErrorCode::kNotFound) throw;
    }
  }

  // Drops are never left running, so there is none to cancel or to ask about later.
  static void FinishAtOnce(wire::AsyncOperationResp& out, bool cancel) {
    if (cancel) {
      throw Error(ErrorCode::kUnsupported, "a drop finishes at once and cannot be cancelled");
    }
    out.id = "finished";
    out.__set_finished(true);
  }
};

}  // namespace statstore::server
