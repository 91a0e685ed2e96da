#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace arrow {
class RecordBatch;
class Schema;
namespace io {
class RandomAccessFile;
}
}  // namespace arrow

namespace statstore::analyze {

struct OrcStripe {
  int64_t offset = 0;
  int64_t length = 0;
  int64_t first_row = 0;
  int64_t rows = 0;
};

// An ORC file as Arrow decodes it. ORC has no checksums, and one damaged byte can crash that
// library. So it runs in a worker process, whose end is an Error here. Each thread has one worker,
// and may have one file open at a time.
class OrcFile {
 public:
  explicit OrcFile(std::shared_ptr<arrow::io::RandomAccessFile> file);

  // A serialized FileTail message.
  const std::string& tail() const { return tail_; }
  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  const std::vector<OrcStripe>& stripes() const { return stripes_; }

  // `columns` are places in the schema, ascending.
  void Seek(const OrcStripe& stripe, int64_t batch_rows, const std::vector<int>& columns);
  // Null at the stripe's end. Strings come as binary values, since they need not be UTF-8.
  std::shared_ptr<arrow::RecordBatch> Next();

 private:
  const std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::string tail_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<OrcStripe> stripes_;
  std::shared_ptr<arrow::Schema> batch_schema_;
};

}  // namespace statstore::analyze
