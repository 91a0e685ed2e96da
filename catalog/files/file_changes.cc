#include "catalog/files/file_changes.h"

#include <glog/logging.h>

#include <ranges>

#include "catalog/core/schema.h"
#include "catalog/files/directory_locks.h"
#include "catalog/files/guard.h"
#include "catalog/files/move_journal.h"

namespace statstore::catalog {
namespace {

// A move's row must be committed before the move, and so outside the transaction that wants it.
struct MoveNotInJournal {
  std::string source;
  std::string target;
};

// Returns whether `step` succeeded.
bool TryOrLog(std::string_view consequence, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    LOG(WARNING) << consequence << ": " << error.what();
    return false;
  }
}

}  // namespace

Reach ReachOf(const wire::Table& table) {
  return IsManaged(table) ? Reach::kRequired : Reach::kOptional;
}

void FileChanges::Transact(Metastore& metastore, const TableName& name, const Body& body) {
  metastore.pool.Borrow([&](storage::Connection& db) {
    FileChanges files(db, metastore.warehouse);
    files.LockName(name);
    for (bool committed = false; !committed;) committed = files.TryToCommit(body);
    files.Finish();
  });
}

void FileChanges::Transact(Metastore& metastore, const TableName& table,
                           const std::function<void(TableTransaction&, FileChanges&)>& body) {
  Transact(metastore, table, [&](storage::Connection& db, FileChanges& files) {
    TableTransaction::Run(metastore, db, table,
                          [&](TableTransaction& change) { body(change, files); });
  });
}

bool FileChanges::TryToCommit(const Body& body) {
  try {
    storage::Pool::WriteOn(db_, [&](storage::Connection& db) { body(db, *this); });
    return true;
  } catch (const MoveNotInJournal& wanted) {
    Undo();
    move_ = storage::InsertMove(db_, wanted.source, wanted.target);
    return false;
  } catch (const storage::UncertainCommit&) {
    throw;  // The journal will tell whether a move was committed.
  } catch (...) {
    Undo();
    throw;
  }
}

void FileChanges::LockName(const TableName& name) {
  const std::string database = name.catalog + "." + name.database;
  std::vector<storage::NamedLock> locks{{database, name.table.empty()}};
  if (!name.table.empty()) locks.push_back({database + "." + name.table, true});
  storage::HoldLocks(db_, storage::LockSpace::kNames, locks);
}

void FileChanges::LockDirectories(const std::vector<Location>& directories) {
  std::vector<Location> wanted;
  for (const Location& directory : directories) {
    if (locked_.insert(directory.UnresolvedKey()).second) wanted.push_back(directory);
  }
  if (wanted.empty()) return;
  const std::set<std::string> keys = KeysOf(wanted);
  storage::HoldLocks(db_, storage::LockSpace::kDirectories, PlanDirectoryLocks(keys));
  SettleMovesAround(db_, warehouse_, keys, move_ ? move_->token : "");
}

bool FileChanges::EnsureDirectory(const Location& directory, Reach reach) {
  LockDirectories({directory});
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
  created_.push_back(directory);
  return false;
}

bool FileChanges::IsKnownEmpty(const Location& directory) {
  try {
    return warehouse_.Measure(directory).files == 0;
  } catch (const Error&) {
    return false;
  }
}

void FileChanges::Move(const Location& from, const Location& to, const storage::OwnObjects& own) {
  LockDirectories({from, to});
  if (warehouse_.Exists(to)) {
    throw Error(ErrorCode::kInvalidOperation, "New location already exists : {}", to.ToString());
  }
  if (to.Key().starts_with(from.Key())) {
    throw Error(ErrorCode::kInvalidOperation, "cannot move {} into itself, to {}", from.ToString(),
                to.ToString());
  }
  RequireUnused({from, to}, own, "move " + from.ToString());
  if (!warehouse_.Exists(from)) {
    EnsureDirectory(to, Reach::kRequired);
    return;
  }
  if (!move_ || move_->source != from.ToString() || move_->target != to.ToString()) {
    throw MoveNotInJournal{from.ToString(), to.ToString()};
  }
  storage::MarkMoveCommitted(db_, move_->token);
  DirectoryMove move{from, to, move_->token};
  if (warehouse_.Move(move) == Warehouse::Moved::kByCopy) copied_ = std::move(move);
}

void FileChanges::RequireUnused(const std::vector<Location>& directories,
                                const storage::OwnObjects& own, std::string_view action) {
  for (const Location& directory : directories) warehouse_.CheckRemovable(directory);
  LockDirectories(directories);
  const std::set<std::string> in_use = FindDirectoriesInUse(db_, directories, own, Links::kLookFor);
  if (in_use.empty()) return;
  throw Error(ErrorCode::kInvalidOperation,
              "cannot {}: {} is in use by another table, partition or database", action,
              *in_use.begin());
}

void FileChanges::DeleteContents(const std::vector<Location>& directories,
                                 const storage::OwnObjects& own, std::string_view action) {
  RequireUnused(directories, own, action);
  for (const Location& directory : directories) warehouse_.DeleteContents(directory);
}

void FileChanges::DeleteLater(const std::vector<Location>& directories) {
  PlanDeletions(directories, {}, false);
}

void FileChanges::DeleteLaterIfEmpty(const std::vector<Location>& directories,
                                     const storage::OwnObjects& own) {
  PlanDeletions(directories, own, true);
}

void FileChanges::PlanDeletions(std::vector<Location> directories, const storage::OwnObjects& own,
                                bool only_if_empty) {
  std::erase_if(directories, [&](const Location& directory) {
    return !TryOrLog("Left a directory", [&] { warehouse_.CheckRemovable(directory); });
  });
  if (directories.empty()) return;
  LockDirectories(directories);
  // A directory with a link in it is not empty.
  const std::set<std::string> in_use =
      FindDirectoriesInUse(db_, directories, own, only_if_empty ? Links::kIgnore : Links::kLookFor);
  for (const Location& directory : directories) {
    if (!in_use.contains(directory.ToString())) {
      deletions_.try_emplace(directory.Key(), Deletion{directory, only_if_empty});
    } else if (!only_if_empty) {
      LOG(WARNING) << "Left " << directory.ToString() << ": it is in use by another object";
    }
  }
}

void FileChanges::Undo() {
  deletions_.clear();
  copied_.reset();
  if (const auto move = std::exchange(move_, std::nullopt)) {
    TryOrLog("A move stays in the journal", [&] { SettleMove(db_, warehouse_, *move); });
  }
  for (const Location& directory : std::views::reverse(created_)) {
    TryOrLog("Left a new directory",
             [&] { warehouse_.DeleteIfEmpty(directory, Warehouse::Writers::kMayArrive); });
  }
  created_.clear();
}

void FileChanges::Finish() {
  if (move_) {
    move_->committed = true;
    TryOrLog("A move stays in the journal", [&] { SettleMove(db_, warehouse_, *move_); });
  }
  if (copied_) TryOrLog("Left a directory", [&] { warehouse_.DeleteOriginals(*copied_); });
  for (const Deletion& deletion : std::views::values(deletions_)) {
    TryOrLog("Left a directory", [&] {
      if (deletion.only_if_empty) {
        warehouse_.DeleteIfEmpty(deletion.directory, Warehouse::Writers::kMayArrive);
      } else {
        warehouse_.Delete(deletion.directory);
      }
    });
  }
}

}  // namespace statstore::catalog
