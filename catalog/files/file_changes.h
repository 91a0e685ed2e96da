#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "catalog/core/table_transaction.h"
#include "storage/location_rows.h"

namespace statstore::catalog {

// Whether the server must be able to reach a directory, or does what it can for it.
enum class Reach { kRequired, kOptional };

// A managed table's files are the server's to look after.
Reach ReachOf(const wire::Table& table);

// Those of `directories`, as text, that hold another object's location or lie in an external table.
std::set<std::string> FindDirectoriesInUse(storage::Connection& db,
                                           const std::vector<Location>& directories,
                                           const storage::OwnObjects& own);

// How long a move that has not started stays in the journal. Its caller announces it again if need
// be.
enum class Patience { kNone, kUntilOverdue };

// Takes back the moves of transactions that ended without committing or cleaning up.
void RepairMoves(storage::Connection& db, Warehouse& warehouse,
                 Patience patience = Patience::kUntilOverdue);

// What one transaction does to directories. Creations and moves happen at once and are taken back
// if the transaction fails; moves also if the server dies. Deletions wait for the commit.
class FileChanges {
 public:
  // Runs `body` in a transaction that first locks `scope`: a table's name, or with an empty table
  // a database's. The lock is kept until the deletions are done, so an object that is created under
  // the same name meanwhile never loses its files.
  static void Transact(Metastore& metastore, const TableName& scope,
                       const std::function<void(storage::Connection&, FileChanges&)>& body);

  // The same around a TableTransaction on `table`.
  static void Transact(Metastore& metastore, const TableName& table,
                       const std::function<void(TableTransaction&, FileChanges&)>& body);
  // Takes the same lock on a further name.
  static void LockScope(storage::Connection& db, const TableName& scope);

  // Returns whether the directory was there before. An unreachable one counts as new.
  bool EnsureDirectory(const Location& directory, Reach reach);

  // False also when the directory cannot be listed.
  bool IsKnownEmpty(const Location& directory);

  // Throws kInvalidOperation if `to` exists, or either is in use by anything but `own`. The
  // transaction is run again from the start once the move is in the journal.
  void Move(storage::Connection& db, const Location& from, const Location& to,
            const storage::OwnObjects& own);

  // A directory that is in use, or holds a spared one, is left and logged.
  void DeleteLater(const Location& directory);
  void DeleteLaterIfEmpty(const Location& directory);
  // Also deletes the parents of `directory` that are left empty, up to but not including `top`.
  void PruneParentsLater(const Location& directory, const Location& top);
  void Spare(const Location& directory);

 private:
  explicit FileChanges(Warehouse& warehouse) : warehouse_(warehouse) {}

  void Commit(storage::Pool& pool, const TableName& scope,
              const std::function<void(storage::Connection&, FileChanges&)>& body);
  void Undo();
  void DeleteNow(storage::Connection& db);

  struct Deletion {
    Location directory;
    bool only_if_empty;
  };

  Warehouse& warehouse_;
  std::vector<std::function<void()>> undo_;
  // By key, deepest first.
  std::map<std::string, Deletion, std::greater<>> deletions_;
  std::set<std::string> spared_keys_;
  // File systems that failed once, and are not waited for again.
  std::set<std::string> unreachable_;
};

}  // namespace statstore::catalog
