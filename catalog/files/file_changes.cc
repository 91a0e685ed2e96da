#include "catalog/files/file_changes.h"

#include <glog/logging.h>

#include <ranges>

#include "catalog/core/schema.h"
#include "common/call_context.h"
#include "storage/advisory_locks.h"
#include "storage/move_rows.h"

namespace statstore::catalog {
namespace {

struct UnannouncedMove {
  storage::PendingMove move;
};

using Locker = void (*)(storage::Connection&, storage::LockSpace, std::string_view);

void ApplyToScope(storage::Connection& db, const TableName& scope, Locker shared,
                  Locker exclusive) {
  constexpr auto kSpace = storage::LockSpace::kDirectories;
  const std::string database = scope.catalog + "." + scope.database;
  if (!scope.table.empty()) shared(db, kSpace, database);
  exclusive(db, kSpace, scope.table.empty() ? database : database + "." + scope.table);
}

void TryToRepairMoves(Metastore& metastore) {
  // It must be done even if the call has run out of time.
  const CallContext::Scope unlimited(CallContext::Unlimited());
  try {
    metastore.pool.Write(
        [&](storage::Connection& db) { RepairMoves(db, metastore.warehouse, Patience::kNone); });
  } catch (const Error& error) {
    LOG(WARNING) << "A move that failed stays in the journal: " << error.what();
  }
}

}  // namespace

std::set<std::string> FindDirectoriesInUse(storage::Connection& db,
                                           const std::vector<Location>& directories,
                                           const storage::OwnObjects& own) {
  // Keys are stored as links resolved when they were written, and links may have been made since.
  std::multimap<std::string, std::string> spellings;
  for (const Location& directory : directories) {
    for (const std::string& key : std::set{directory.Key(), directory.UnresolvedKey()}) {
      spellings.emplace(key, directory.ToString());
    }
  }
  const auto keys = std::views::keys(spellings);
  std::set<std::string> in_use;
  for (const auto& key : storage::FindOccupiedDirectories(db, {keys.begin(), keys.end()}, own)) {
    for (auto [entry, end] = spellings.equal_range(key); entry != end; ++entry) {
      in_use.insert(entry->second);
    }
  }
  return in_use;
}

Reach ReachOf(const wire::Table& table) {
  return IsManaged(table) ? Reach::kRequired : Reach::kOptional;
}

void FileChanges::LockScope(storage::Connection& db, const TableName& scope) {
  ApplyToScope(db, scope, storage::LockShared, storage::LockExclusive);
}

void RepairMoves(storage::Connection& db, Warehouse& warehouse, Patience patience) {
  for (const storage::PendingMove& move : storage::LockUnattendedMoves(db)) {
    const Location to = Location::Parse(move.target);
    const bool taken = !FindDirectoriesInUse(db, {to}, {}).empty();
    try {
      const bool undone = !taken && warehouse.TakeBackMove(Location::Parse(move.source), to);
      LOG_IF(WARNING, undone) << "Took back the move of " << move.source << " to " << move.target
                              << ", which was not committed";
      if (!undone && !move.overdue && patience == Patience::kUntilOverdue) continue;
    } catch (const Error& error) {
      LOG_EVERY_N(ERROR, 100) << "Cannot take back a move that was not committed: " << error.what();
      continue;
    }
    storage::DeleteMove(db, move);
  }
}

void FileChanges::Transact(Metastore& metastore, const TableName& scope,
                           const std::function<void(storage::Connection&, FileChanges&)>& body) {
  for (bool announced = false;; announced = true) {
    try {
      FileChanges(metastore.warehouse).Commit(metastore.pool, scope, body);
      return;
    } catch (const UnannouncedMove& wanted) {
      metastore.pool.Write(
          [&](storage::Connection& db) { storage::AnnounceMove(db, wanted.move); });
    } catch (const storage::UncertainCommit&) {
      throw;
    } catch (const Error&) {
      // Left in the journal, the move could be mistaken for a directory that is made later.
      if (announced) TryToRepairMoves(metastore);
      throw;
    }
  }
}

void FileChanges::Transact(Metastore& metastore, const TableName& table,
                           const std::function<void(TableTransaction&, FileChanges&)>& body) {
  Transact(metastore, table, [&](storage::Connection& db, FileChanges& files) {
    TableTransaction::Run(metastore, db, table,
                          [&](TableTransaction& change) { body(change, files); });
  });
}

void FileChanges::Commit(storage::Pool& pool, const TableName& scope,
                         const std::function<void(storage::Connection&, FileChanges&)>& body) {
  const auto transaction = [&](storage::Connection& db) {
    Undo();
    LockScope(db, scope);
    RepairMoves(db, warehouse_);
    try {
      body(db, *this);
      CallContext::Current().Check();
    } catch (...) {
      Undo();  // While the locks are still held.
      throw;
    }
    if (!deletions_.empty()) ApplyToScope(db, scope, storage::KeepShared, storage::KeepExclusive);
  };
  const auto delete_files = [&](storage::Connection& db) {
    try {
      if (!deletions_.empty()) DeleteNow(db);
    } catch (const std::exception& error) {
      LOG(WARNING) << "Left the files of " << scope.ToString() << ": " << error.what();
    }
  };
  try {
    pool.WriteThen(transaction, delete_files);
  } catch (const storage::UncertainCommit&) {
    throw;  // The journal will tell whether a move was committed.
  } catch (...) {
    Undo();
    throw;
  }
}

bool FileChanges::EnsureDirectory(const Location& directory, Reach reach) {
  const std::string file_system = directory.scheme() + "://" + directory.authority();
  if (unreachable_.contains(file_system)) return false;
  try {
    if (!warehouse_.MakeDirectory(directory)) return true;
  } catch (const Error& error) {
    const bool local_failure = directory.is_local() && error.code() != ErrorCode::kAccessDenied;
    if (reach == Reach::kRequired || local_failure) throw;
    LOG(WARNING) << "Leaving a directory to the client: " << error.what();
    if (!directory.is_local()) unreachable_.insert(file_system);
    return false;
  }
  undo_.emplace_back([this, directory] { warehouse_.DeleteIfEmpty(directory); });
  return false;
}

bool FileChanges::IsKnownEmpty(const Location& directory) {
  try {
    return warehouse_.Measure(directory).files == 0;
  } catch (const Error&) {
    return false;
  }
}

void FileChanges::Move(storage::Connection& db, const Location& from, const Location& to,
                       const storage::OwnObjects& own) {
  if (warehouse_.Exists(to)) {
    throw Error(ErrorCode::kInvalidOperation, "New location already exists : {}", to.ToString());
  }
  if (const auto in_use = FindDirectoriesInUse(db, {from, to}, own); !in_use.empty()) {
    throw Error(ErrorCode::kInvalidOperation,
                "cannot move {}: {} is in use by another table, partition or database",
                from.ToString(), *in_use.begin());
  }
  if (!warehouse_.Exists(from)) {
    EnsureDirectory(to, Reach::kRequired);
    return;
  }
  warehouse_.CheckRemovable(from);
  const storage::PendingMove move{from.ToString(), to.ToString()};
  if (!storage::DeleteMove(db, move)) throw UnannouncedMove{move};
  undo_.emplace_back([this, from, to] { warehouse_.TakeBackMove(from, to); });
  if (warehouse_.Move(from, to) == Warehouse::Moved::kByCopy) DeleteLater(from);
}

void FileChanges::DeleteLater(const Location& directory) {
  deletions_.insert_or_assign(directory.Key(), Deletion{directory, false});
}

void FileChanges::DeleteLaterIfEmpty(const Location& directory) {
  deletions_.try_emplace(directory.Key(), Deletion{directory, true});
}

void FileChanges::PruneParentsLater(const Location& directory, const Location& top) {
  const std::string below_top = top.ToString() + "/";
  for (Location parent = directory.Parent(); parent.ToString().starts_with(below_top);
       parent = parent.Parent()) {
    DeleteLaterIfEmpty(parent);
  }
}

void FileChanges::Spare(const Location& directory) { spared_keys_.insert(directory.Key()); }

void FileChanges::Undo() {
  for (const auto& step : std::views::reverse(undo_)) {
    try {
      step();
    } catch (const Error& error) {
      LOG(ERROR) << "Could not take back a directory change: " << error.what();
    }
  }
  undo_.clear();
  deletions_.clear();
  spared_keys_.clear();
}

void FileChanges::DeleteNow(storage::Connection& db) {
  std::vector<Location> directories;
  directories.reserve(deletions_.size());
  for (const auto& [key, deletion] : deletions_) directories.push_back(deletion.directory);
  const std::set<std::string> in_use = FindDirectoriesInUse(db, directories, {});
  for (const auto& [key, deletion] : deletions_) {
    const auto spared = spared_keys_.lower_bound(key);
    if (in_use.contains(deletion.directory.ToString()) ||
        (spared != spared_keys_.end() && spared->starts_with(key))) {
      LOG_IF(WARNING, !deletion.only_if_empty)
          << "Left " << deletion.directory.ToString() << ": it is in use by another object";
      continue;
    }
    try {
      if (deletion.only_if_empty) {
        warehouse_.DeleteIfEmpty(deletion.directory);
      } else {
        warehouse_.Delete(deletion.directory);
      }
    } catch (const Error& error) {
      LOG(WARNING) << "Left a directory: " << error.what();
    }
  }
}

}  // namespace statstore::catalog
