// Everything that can happen to the statistics of a table or partition. docs/statistics.md has a
// table of what each event does.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "common/text.h"
#include "stats/column_stats.h"
#include "stored_types.h"

namespace statstore::catalog::event {

struct FileTotals {
  int64_t files = 0;
  int64_t bytes = 0;
};

// A partition was read from storage. Spark reports a change of data on the table alone, so the
// partition learns of it only now.
struct Loaded {
  // From the table's provenance.
  int64_t stale_through_version = 0;
};

// An engine created or altered the object. Its figures may be new, removed, or echoes.
struct ParametersWritten {
  Parameters sent;
  // What a read would have given before, without any share. Absent for a new object.
  std::optional<Parameters> served;
  bool bridged = false;
  bool share_was_served = false;
  // The engine says that the task which wrote the files also counted their rows.
  bool by_task = false;
  // The files may have changed, so a flag that was sent is not taken at its word.
  bool doubts_flag = false;
  // Whether the server tried to list the files, and what it found.
  bool was_listed = false;
  std::optional<FileTotals> listing;
};

// A write flagged these columns, and the server found no statistics that Hive can answer from.
struct FlagsUnfounded {
  std::vector<std::string> columns;
};

// The server listed the files because a transition asked it to.
struct FilesMeasured {
  bool was_claimed_empty = false;
  int64_t bytes = 0;
};

// Spark's count of a partitioned table was divided into shares.
struct TotalDivided {
  int64_t last_partition_id = 0;
  bool contradicts_counts = false;
};

// Hive or Trino is about to write a partition's columns, and so has counted its rows.
struct RowsConfirmed {
  // The share that it left in place, if it was served one.
  std::optional<int64_t> served_share;
};

// Hive or Trino wrote column statistics that are not echoes.
struct ColumnsWritten {
  struct Column {
    std::string name;
    const ColumnStats* stats = nullptr;
    // False if they are for another type than the column's, or were merged from unfit ones.
    bool is_fit = true;
  };
  std::vector<Column> columns;
  // The partition has been served a share, which Trino would have added to.
  bool may_rest_on_share = false;
};

// Hive or Trino deleted column statistics. A table also hears of its partitions' deletions.
struct ColumnsDeleted {
  // Those named, or absent for all.
  std::optional<std::vector<std::string>> named;
  // Whether the deletion was of this object's own statistics.
  bool own = true;
  // Of a bridged table: the columns that were served as translations, and those that were stored.
  std::vector<std::string> translated;
  std::vector<std::string> stored;
};

// `analyze` read the files, or found them to be those that it had read before.
struct Analyzed {
  const stored::Analysis* analysis = nullptr;
  // Nothing changed while they were read.
  bool settled = false;
  // The files are those that earlier flags were about.
  bool same_files = false;
};

// `analyze` saw the files without reading them.
struct Listed {
  // Absent unless the user asked for a listing alone.
  std::optional<FileTotals> listing;
  bool same_files = false;
};

// A truncation is about to delete files, and may fail halfway. A partitioned table hears it too.
struct Truncating {};

// There are no files: they were deleted, or the table is new.
struct Emptied {
  std::set<std::string> flagged_columns;
};

// The object's definition changed.
struct Altered {
  // Dropped, renamed or given another type.
  std::vector<std::string> changed_columns;
  // Of a table: it has a new name, and its files and the way they are read are as before.
  bool renamed = false;
  bool same_data = false;
  // Those that are at another place, and so may be read from other fields of the files.
  std::vector<std::string> moved_columns;
  // It has another location, format or files, and nobody has counted the rows that those give.
  bool other_rows = false;
};

// An Iceberg table has a new metadata file or a Delta table a new commit, and so perhaps other
// rows.
struct SnapshotCommitted {
  // Whether the commit came with its own row count, as Iceberg's do.
  bool is_counted = true;
};

// The object was copied from another metastore, whose figures replace all of its own.
struct Imported {
  Parameters parameters;
  std::vector<std::pair<std::string, const ColumnStats*>> columns;
  bool bridged = false;
  std::string digest;
  std::string source;
};

// An import found a partition as the one before had left it.
struct ImportedAgain {};

// Some partitions now have newer figures than those that Spark keeps on their table.
struct PartitionsWritten {
  bool rows = true;
  std::vector<std::string> columns;
};

using Any =
    std::variant<Loaded, ParametersWritten, FlagsUnfounded, FilesMeasured, TotalDivided,
                 RowsConfirmed, ColumnsWritten, ColumnsDeleted, Analyzed, Listed, Truncating,
                 Emptied, Altered, SnapshotCommitted, Imported, ImportedAgain, PartitionsWritten>;

}  // namespace statstore::catalog::event
