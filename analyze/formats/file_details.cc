#include "analyze/formats/file_details.h"

#include "common/error.h"
#include "stats/archive.h"

namespace statstore::analyze {
namespace {

constexpr std::string_view kDetailsHeader = "FIL\x01";

}  // namespace

std::string FileDetails::Serialize() const { return ToArchive(kDetailsHeader, *this); }

std::shared_ptr<const FileDetails> FileDetails::Parse(std::string_view bytes) {
  const auto details = std::make_shared<FileDetails>();
  if (FromArchive(kDetailsHeader, bytes, *details) && details->partition) return details;
  throw Error(ErrorCode::kInvalidInput, "the task was made by another version of statstore");
}

std::optional<int64_t> FileDetails::MostLiveRows() const {
  if (!rows) return std::nullopt;
  const auto is_vector = [](const auto& one) { return one->kind == DeleteFile::Kind::kVector; };
  const auto vector = std::ranges::find_if(deletes, is_vector);
  return vector == deletes.end() ? *rows : *rows - std::clamp<int64_t>((*vector)->rows, 0, *rows);
}

}  // namespace statstore::analyze
