#include "cli/script.h"

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>
#include <fstream>

#include "common/error.h"
#include "estimator/sql_script.h"

namespace statstore::cli {
namespace {

constexpr size_t kMaxScriptBytes = size_t{64} << 20;

std::string ReadScript(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), file.gcount());
    if (text.size() > kMaxScriptBytes) {
      throw Error(ErrorCode::kInvalidInput, "{} is larger than {} MiB", path,
                  kMaxScriptBytes >> 20);
    }
  }
  if (!file.eof()) {
    throw Error(ErrorCode::kInvalidInput, "cannot read {}: {}", path, std::strerror(errno));
  }
  try {
    return boost::locale::conv::utf_to_utf<char>(text, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw Error(ErrorCode::kInvalidInput, "{} is not UTF-8 text; save it as UTF-8", path);
  }
}

}  // namespace

std::vector<std::string> ReadStatements(const std::string& path) {
  std::vector<std::string> statements = estimator::SplitSqlScript(ReadScript(path));
  if (statements.empty()) throw Error(ErrorCode::kInvalidInput, "{} holds no query", path);
  return statements;
}

}  // namespace statstore::cli
