#include "analyze/readers/field_splitter.h"

#include <algorithm>

#include "analyze/readers/line_reader.h"
#include "analyze/readers/text_values.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

// The spaces and control characters that come before any other, or the delimiter.
size_t LeadingBlanks(std::string_view text, char delimiter) {
  const auto is_blank = [&](char c) { return static_cast<uint8_t>(c) <= ' ' && c != delimiter; };
  return std::ranges::find_if_not(text, is_blank) - text.begin();
}

}  // namespace

FieldSplitter::FieldSplitter(const Layout& layout, size_t max_fields, NextLine next_line)
    : layout_(layout),
      options_(layout.text),
      max_fields_(max_fields),
      next_line_(std::move(next_line)) {}

std::span<const FieldSplitter::Field> FieldSplitter::Split(std::string_view line) {
  fields_.clear();
  copied_.clear();
  copies_.clear();
  misquoted_ = false;
  if (layout_.format == Layout::Format::kText) {
    SplitHiveText(line);
  } else if (options_.dialect == TextOptions::Dialect::kSpark) {
    SplitSparkCsv(line);
  } else {
    SplitOpenCsv(line);
  }
  for (const Copy& copy : copies_) {
    fields_[copy.field] = std::string_view(copied_).substr(copy.start, copy.length);
  }
  return fields_;
}

void FieldSplitter::Add(Field field) {
  if (fields_.size() < max_fields_) fields_.push_back(field);
}

void FieldSplitter::AddCopied(size_t start) {
  if (fields_.size() >= max_fields_) return;
  copies_.push_back({fields_.size(), start, copied_.size() - start});
  fields_.emplace_back();
}

size_t FieldSplitter::FindDelimiter(std::string_view line) const {
  const std::string& delimiter = options_.delimiter;
  return std::min(delimiter.size() == 1 ? line.find(delimiter[0]) : line.find(delimiter),
                  line.size());
}

void FieldSplitter::SplitHiveText(std::string_view line) {
  const bool has_escapes = options_.escape && line.find(*options_.escape) != std::string_view::npos;
  while (fields_.size() < max_fields_) {
    size_t end = 0;
    if (options_.last_column_takes_rest && fields_.size() + 1 == layout_.fields.size()) {
      end = line.size();
    } else if (has_escapes) {
      while (end < line.size() && line[end] != options_.delimiter[0]) {
        end += line[end] == options_.escape && end + 1 < line.size() ? 2 : 1;
      }
    } else {
      end = FindDelimiter(line);
    }
    const std::string_view field = line.substr(0, end);
    if (field == options_.null_text) {
      Add(std::nullopt);
    } else if (has_escapes) {
      const size_t start = copied_.size();
      for (size_t i = 0; i < field.size(); ++i) {
        char c = field[i];
        if (c == options_.escape && i + 1 < field.size()) {
          c = field[++i];
          if (c == 'n' || c == 'r') c = c == 'n' ? '\n' : '\r';
        }
        copied_ += c;
      }
      AddCopied(start);
    } else {
      Add(field);
    }
    if (end == line.size()) return;
    line.remove_prefix(end + 1);
  }
}

// The rules are those of opencsv 2.3. Its odd ones decide what a stray quote becomes.
void FieldSplitter::SplitOpenCsv(std::string_view line) {
  if (line.empty()) return;
  const char delimiter = options_.delimiter[0];
  bool quoted = false;
  bool in_field = false;
  size_t start = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool has_next = i + 1 < line.size();
    const bool may_escape = (quoted || in_field) && has_next;
    if (c == options_.escape) {
      if (may_escape && (line[i + 1] == options_.quote || line[i + 1] == c)) copied_ += line[++i];
    } else if (c == options_.quote) {
      in_field = !in_field;
      if (may_escape && line[i + 1] == c) {
        copied_ += line[++i];
        continue;
      }
      quoted = !quoted;
      if (i <= 2 || line[i - 1] == delimiter || !has_next || line[i + 1] == delimiter) continue;
      if (copied_.size() > start && copied_.find_first_not_of(" \t", start) == std::string::npos) {
        copied_.resize(start);
      } else {
        copied_ += c;
      }
    } else if (c == delimiter && !quoted) {
      AddCopied(start);
      start = copied_.size();
      in_field = false;
    } else {
      copied_ += c;
      in_field = true;
    }
  }
  if (!quoted) AddCopied(start);
}

void FieldSplitter::TakeQuoted(std::string_view& line) {
  const char quote = *options_.quote;
  const size_t start = copied_.size();
  line.remove_prefix(1);
  for (;;) {
    const auto is_special = [&](char c) { return c == quote || c == options_.escape; };
    const size_t plain = std::ranges::find_if(line, is_special) - line.begin();
    copied_.append(line.substr(0, plain));
    line.remove_prefix(plain);
    if (line.empty()) {
      const auto more = options_.multi_line ? next_line_() : std::nullopt;
      misquoted_ |= !more;
      if (!more) return;
      if (copied_.size() + more->size() > kMaxLineBytes) {
        throw Error(ErrorCode::kInvalidInput, "a quoted field is not closed within {} MB",
                    kMaxLineBytes >> 20);
      }
      copied_ += '\n';
      line = *more;
    } else if (line[0] == options_.escape && line.size() > 1 && is_special(line[1])) {
      copied_ += line[1];
      line.remove_prefix(2);
    } else if (line[0] != quote) {
      copied_ += line[0];
      line.remove_prefix(1);
    } else {
      break;
    }
  }
  // Text after the closing quote shows that the field was not a quoted one after all.
  const size_t end = 1 + FindDelimiter(line.substr(1));
  if (!TrimControls(line.substr(1, end - 1)).empty()) {
    misquoted_ = true;
    copied_.insert(start, 1, quote).append(line.substr(0, end));
  }
  line.remove_prefix(end);
}

void FieldSplitter::SplitSparkCsv(std::string_view line) {
  // Reading another line would end the life of views into this one.
  const bool may_continue =
      options_.multi_line && options_.quote && line.find(*options_.quote) != std::string_view::npos;
  for (;;) {
    const size_t start = copied_.size();
    if (options_.trim_leading) line.remove_prefix(LeadingBlanks(line, options_.delimiter[0]));
    if (!line.empty() && line[0] == options_.quote) {
      TakeQuoted(line);
      if (std::string_view(copied_).substr(start) == options_.null_text) {
        Add(std::nullopt);
      } else {
        AddCopied(start);
      }
    } else {
      std::string_view field = line.substr(0, FindDelimiter(line));
      line.remove_prefix(field.size());
      while (options_.trim_trailing && !field.empty() &&
             static_cast<uint8_t>(field.back()) <= ' ') {
        field.remove_suffix(1);
      }
      if (field.empty() || field == options_.null_text) {
        Add(std::nullopt);
      } else if (may_continue) {
        copied_.append(field);
        AddCopied(start);
      } else {
        Add(field);
      }
    }
    if (line.empty()) return;
    line.remove_prefix(options_.delimiter.size());
  }
}

bool SparkSkipsLine(std::string_view line, const TextOptions& options) {
  if (line.empty() || line[0] == options.comment) return true;
  return !options.multi_line && TrimControls(line).empty();
}

}  // namespace statstore::analyze
