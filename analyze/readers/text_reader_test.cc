#include "analyze/readers/text_reader.h"

#include <arrow/io/memory.h>
#include <gmock/gmock.h>

#include "analyze/readers/text_values.h"

namespace statstore::analyze {
namespace {

using Lines = std::vector<std::string>;

// Reads `text` as a table of one string column, in two splits that meet at `cut`.
Lines ReadInTwoSplits(const std::string& text, int64_t cut, int64_t header_lines = 0) {
  const Layout layout{.fields = {{}}, .text = {.header_lines = header_lines}};
  const ScanColumn column;
  MemoryGate memory(1);
  Doubt doubt;
  Lines lines;
  const auto consume = [&](const Batch& batch) {
    for (const std::string_view cell : batch.columns[0].cells.bytes) lines.emplace_back(cell);
  };
  for (const auto& [begin, end] : {std::pair{int64_t{0}, cut}, {cut, std::ssize(text)}}) {
    ReadText({.layout = layout,
              .columns = {&column, 1},
              .file = arrow::io::BufferReader::FromString(text),
              .begin = begin,
              .end = end,
              .memory = memory,
              .doubt = doubt,
              .consume = consume});
  }
  return lines;
}

TEST(TextReader, ReadsEachLineOnceWhereverTheFileIsSplit) {
  const std::string text = "\xEF\xBB\xBFhead\r\na\n\nbc\r\r\n\rd\r\nlast";
  for (int64_t cut = 1; cut <= std::ssize(text); ++cut) {
    EXPECT_EQ(ReadInTwoSplits(text, cut), (Lines{"head", "a", "", "bc", "", "", "d", "last"}));
    EXPECT_EQ(ReadInTwoSplits(text, cut, 1), (Lines{"a", "", "bc", "", "", "d", "last"}));
  }
}

TEST(TextReader, KeepsALineEndWholeAcrossBlocks) {
  for (size_t length = 65'533; length < 65'538; ++length) {
    const std::string line(length, 'x');
    EXPECT_EQ(ReadInTwoSplits(line + "\r\ny\r\n", 1), (Lines{line, "y"}));
  }
}

TEST(TextValues, DecimalsRoundHalfUpAndHaveAtMost38Digits) {
  EXPECT_TRUE(DecimalFromText("-1.005", 2) == -101);
  EXPECT_TRUE(DecimalFromText(".5e-2", 2) == 1);
  EXPECT_TRUE(DecimalFromText("0." + std::string(60, '3'), 3) == 333);
  EXPECT_TRUE(DecimalFromText("7e-9999999999", 38) == 0);
  for (const char* text : {"1e38", "1e9999999999", "", ".", "1e", "1 ", "--1"}) {
    EXPECT_FALSE(DecimalFromText(text, 0)) << text;
  }
}

TEST(TextValues, OnlySparkReadsOffsets) {
  EXPECT_EQ(TimestampFromText("1970-01-01T01:30:00.25+01:30", TimeSyntax::kSpark), 250'000);
  EXPECT_EQ(TimestampFromText("1970-01-01 00:00:00+01", TimeSyntax::kHive), std::nullopt);
  EXPECT_EQ(TimestampFromText("1969-12-31 23:59:59.9999999", TimeSyntax::kHive), -1);
}

}  // namespace
}  // namespace statstore::analyze
