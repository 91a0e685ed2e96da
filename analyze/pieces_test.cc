// A table changes at random. A model keeps the rows of each file and of each piece, and after every
// run the pieces must hold each live row once.
#include "analyze/pieces.h"

#include <gmock/gmock.h>

#include <random>

#include "analyze/formats/file_details.h"

namespace statstore::analyze {
namespace {

class ModelLake {
 public:
  using Rows = std::multiset<int>;

  void Append() { Write({++last_row_, ++last_row_}); }

  void DeleteRow(size_t choice) {
    Rows rows = Remove(choice);
    rows.erase(rows.begin());
    if (!rows.empty()) Write(rows);
  }

  void Compact(size_t choice, size_t files) {
    const Listing before = live_;
    Rows rows;
    for (size_t i = 0; i < files && !is_empty(); ++i) rows.merge(Remove(choice));
    Write(rows);
    rewrites_.push_back(Rewrite::Between(before, live_));
  }

  // Returns how many files were read. `is_vacuumed` says whether dead files are gone.
  size_t Analyze(bool is_vacuumed = false) {
    const std::vector<PlannedPiece> planned =
        PlanPieces({.stored = stored_,
                    .live = live_.files,
                    .find_rewrites = [&](int64_t /*since*/) { return rewrites_; },
                    .still_exists = [&](const DataFile& /*file*/) { return !is_vacuumed; }});
    EXPECT_LE(planned.size(), 32);
    std::vector<wire::StoredPiece> next;
    Rows counted;
    size_t read = 0;
    for (const PlannedPiece& one : planned) {
      next.push_back(Store(one));
      const Rows& rows = rows_of_piece_.at(next.back().id);
      counted.insert(rows.begin(), rows.end());
      read += one.files.size();
    }
    stored_ = next;
    rewrites_.clear();
    for (const DataFile& file : live_.files) {
      for (const int row : rows_of_file_.at(file.name)) EXPECT_EQ(counted.erase(row), 1);
    }
    EXPECT_THAT(counted, testing::IsEmpty());
    return read;
  }

  bool is_empty() const { return live_.files.empty(); }

 private:
  void Write(const Rows& rows) {
    const std::string name = std::to_string(rows_of_file_.size());
    rows_of_file_[name] = rows;
    const FileDetails details{.rows = rows.size(), .partition = std::make_shared<FilePartition>()};
    live_.files.push_back({name, std::ssize(rows), 0, std::make_shared<FileDetails>(details)});
  }

  Rows Remove(size_t choice) {
    const auto file = std::next(live_.files.begin(), static_cast<int>(choice % live_.files.size()));
    Rows rows = rows_of_file_.at(file->name);
    live_.files.erase(file);
    return rows;
  }

  wire::StoredPiece Store(const PlannedPiece& planned) {
    wire::StoredPiece piece;
    if (planned.piece.__isset.kept) {
      piece = *std::ranges::find(stored_, planned.piece.kept, &wire::StoredPiece::id);
    } else {
      piece.id = std::ssize(rows_of_piece_);
      Rows rows;
      for (const int64_t id : planned.piece.taken_in) rows.merge(Rows(rows_of_piece_.at(id)));
      for (const DataFile& file : planned.files) rows.merge(Rows(rows_of_file_.at(file.name)));
      rows_of_piece_.push_back(rows);
    }
    if (!planned.piece.contents.empty()) piece.contents = planned.piece.contents;
    return piece;
  }

  int last_row_ = 0;
  Listing live_{Location::Parse("/table")};
  std::map<std::string, Rows> rows_of_file_;
  std::vector<Rewrite> rewrites_;
  std::vector<wire::StoredPiece> stored_;
  std::vector<Rows> rows_of_piece_;
};

TEST(Pieces, HoldEachLiveRowOnceWhateverTheHistory) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    ModelLake lake;
    for (int step = 0; step < 300; ++step) {
      const auto choice = random() % 20;
      if (lake.is_empty() || choice < 10) {
        lake.Append();
      } else if (choice < 17) {
        lake.Analyze(random() % 4 == 0);
      } else if (choice < 19) {
        lake.Compact(random(), 1 + random() % 3);
      } else {
        lake.DeleteRow(random());
      }
    }
  }
}

TEST(Pieces, AppendsAreReadOnceAndCompactionsNever) {
  ModelLake lake;
  for (int i = 0; i < 100; ++i) {
    lake.Append();
    EXPECT_EQ(lake.Analyze(), 1);
  }
  lake.Compact(0, 60);
  lake.Compact(5, 60);
  EXPECT_EQ(lake.Analyze(), 0);
}

}  // namespace
}  // namespace statstore::analyze
