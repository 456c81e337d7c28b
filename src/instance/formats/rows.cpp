#include "instance/formats/rows.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <memory>
#include <optional>
#include <utility>

#include "instance/scanner.hpp"

namespace riffle::instance {
namespace {

constexpr std::size_t longest_row = std::size_t{1} << 20U;

void require_short(std::size_t bytes, const lang::Location& where) {
  if (bytes > longest_row) throw lang::Error(where, fmt::format("this row is longer than {} MB", longest_row >> 20U));
}

bool is_filled(const Row& row) { return !std::ranges::all_of(row.cells, &std::string::empty); }

Row comment_row(const Line& line) { return {.cells = words_in(line.text), .line = line.number, .comment = true}; }

class CsvReader {
 public:
  CsvReader(SourcePtr source, char delimiter, const Poll& poll)
      : source_(std::move(source)), lines_(lines_of(source_, poll)) {
    csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  }
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader() { csv_free(&parser_); }

  // The library gets a line at a time, so that a row knows its place. A quoted cell may take several.
  std::optional<Row> next() {
    std::optional<Line> line = lines_();
    if (!line) return std::nullopt;
    const auto where = line_start(source_, line->number);
    if (is_comment(*line)) return comment_row(*line);
    row_ = {.line = line->number};
    ended_ = false;
    for (std::size_t bytes = 0;; line = lines_()) {
      if (!line) throw lang::Error(where, "a quote in this row is never closed");
      require_short(bytes += line->text.size(), where);
      const std::string text = with_plain_blanks(line->text) + '\n';
      const std::size_t taken = csv_parse(&parser_, text.data(), text.size(), add_cell, end_row, this);
      if (taken < text.size()) {
        throw lang::Error(line_start(source_, line->number), "a double quote is out of place in this row",
                          R"(put the whole cell in quotes, and double those inside it: "5"" disk")");
      }
      if (ended_) break;
    }
    if (!trimmed(line->text).ends_with('"')) drop_comment(where);
    return std::move(row_);
  }

 private:
  static void add_cell(void* text, std::size_t size, void* reader) {
    static_cast<CsvReader*>(reader)->row_.cells.emplace_back(trimmed({static_cast<const char*>(text), size}));
  }

  static void end_row(int /*terminator*/, void* reader) { static_cast<CsvReader*>(reader)->ended_ = true; }

  // Spreadsheets put no quotes around a name such as #1, so a row that starts with one cannot be passed over.
  [[nodiscard]] bool is_comment(const Line& line) {
    const std::string_view text = trimmed(line.text);
    if (!text.starts_with('#')) return false;
    const std::size_t delimiter = text.find(static_cast<char>(csv_get_delim(&parser_)));
    if (delimiter == std::string_view::npos || text.find_first_of(" #", 1) == 1) return true;
    if (delimiter == 1 || starts_with_error_value(text)) return false;  // "#" heads a column of row numbers
    throw lang::Error(line_start(source_, line.number),
                      fmt::format("'{}' may start a comment or be a cell", text.substr(0, delimiter)),
                      "put a blank after the '#' of a comment, or the cell in double quotes");
  }

  // A '#' inside a cell is text, unless it is set apart as the start of a comment would be.
  void drop_comment(const lang::Location& where) {
    if (row_.cells.size() > 2 && row_.cells.back().starts_with("# ")) row_.cells.pop_back();
    if (row_.cells.empty()) return;
    std::string& last = row_.cells.back();
    const std::size_t mark = std::min(last.find(" #"), last.find("\t#"));
    if (mark == std::string::npos || std::isdigit(static_cast<unsigned char>(last[mark + 2])) != 0) return;
    if (row_.cells.size() <= 2) {
      throw lang::Error(where, fmt::format("'{}' may be a comment or part of a name", last.substr(mark + 1)),
                        "put a comment on a line of its own, or the name in double quotes");
    }
    if (last.find_first_not_of("+-.0123456789 \t") > mark) last.resize(mark);
  }

  SourcePtr source_;
  Stream<Line> lines_;
  csv_parser parser_{};
  Row row_;
  bool ended_ = false;
};

Row split_words(const SourcePtr& source, const Line& line) {
  const auto where = line_start(source, line.number);
  require_short(line.text.size(), where);
  const std::string text = with_plain_blanks(line.text);
  Scanner scanner(text, where);
  Row row{.line = line.number};
  bool blanks = false;
  bool commas = false;
  while (!scanner.at_end()) {
    std::size_t separators = 0;
    while (scanner.accept(",") || scanner.accept(";")) ++separators;
    if (scanner.at_end()) break;
    const bool first = row.cells.empty();
    // After a separator, '#' is a cell's text. Nor is a spreadsheet's error value a comment.
    if (separators == 0 && scanner.sees("#") && !starts_with_error_value(scanner.rest())) {
      if (first) return comment_row(line);
      break;
    }
    row.cells.resize(row.cells.size() + separators - (first || separators == 0 ? 0 : 1));
    if (scanner.sees("{")) {
      row.cells.emplace_back(scanner.rest());
      break;
    }
    const bool quoted = scanner.sees("\"");
    const std::string& word = row.cells.emplace_back(scanner.name(",;{"));
    if (!quoted && word.find('#', 1) != std::string::npos) {
      scanner.fail(fmt::format("the '#' in '{}' may or may not start a comment", word),
                   "put a blank before a comment, or the name in double quotes");
    }
    (separators > 0 ? commas : blanks) |= !first;
    if (blanks && commas) {
      scanner.fail("both blanks and commas separate this line", "put a name with blanks in double quotes");
    }
  }
  return row;
}

}  // namespace

std::vector<std::string> words_in(std::string_view line) {
  std::vector<std::string> words;
  boost::split(words, line.substr(0, longest_row), boost::is_any_of("#, ;\t\""));
  std::erase(words, "");
  return words;
}

bool starts_with_error_value(std::string_view cell) {
  constexpr std::array values{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(values, [&](const char* value) { return cell.starts_with(value); });
}

Stream<Row> csv_rows(const SourcePtr& source, char delimiter, const Poll& poll) {
  return filter<Row>([reader = std::make_shared<CsvReader>(source, delimiter, poll)] { return reader->next(); },
                     is_filled);
}

Stream<Row> word_rows(const SourcePtr& source, const Poll& poll) {
  return filter(map(lines_of(source, poll), [source](const Line& line) { return split_words(source, line); }),
                is_filled);
}

}  // namespace riffle::instance
