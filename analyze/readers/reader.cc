#include "analyze/readers/reader.h"

#include "analyze/readers/line_reader.h"
#include "analyze/readers/orc_reader.h"
#include "analyze/readers/parquet_reader.h"
#include "analyze/readers/text_reader.h"

namespace statstore::analyze {

bool IsSplittable(const Layout& layout, const std::string& name) {
  if (layout.format == Layout::Format::kParquet || layout.format == Layout::Format::kOrc) {
    return true;
  }
  // Only a header's first line is sure to start in the first split.
  const TextOptions& text = layout.text;
  return !IsCompressedName(name) && !text.multi_line && text.header_lines <= 1 &&
         text.footer_lines == 0;
}

SplitTotals ReadSplit(const SplitRead& read) {
  if (read.layout.format == Layout::Format::kParquet) return ReadParquet(read);
  if (read.layout.format == Layout::Format::kOrc) return ReadOrc(read);
  return ReadText(read);
}

}  // namespace statstore::analyze
