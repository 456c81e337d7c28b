// The reader of edge lists: a table with an edge in each row. It is read several times, and never held whole.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "instance/formats/columns.hpp"
#include "instance/formats/graph_files.hpp"
#include "instance/formats/node_names.hpp"
#include "instance/formats/rows.hpp"
#include "instance/limits.hpp"
#include "instance/scanner.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

using Table = std::function<Stream<Row>()>;  // each call starts again

constexpr int lines_to_sample = 100;
constexpr const char* header_hint = "if the first line is a header, call its columns source, target and weight";

std::size_t filled_width(const Row& row) {
  return std::ranges::find_if_not(row.cells.rbegin(), row.cells.rend(), &std::string::empty).base() - row.cells.begin();
}

bool is_header(const Row& row) { return find_ends(row.cells).has_value(); }

// A .csv has the delimiter that most of its lines have. Under another name, CSV must show by a header.
Table open_table(const SourcePtr& source, const Poll& poll) {
  // Where semicolons or tabs separate, commas are common in the cells.
  const std::string_view candidates = has_extension(source->path, {".csv"}) ? ";,\t" : "\t;,";
  std::vector<int> counts(candidates.size());
  int sampled = 0;
  bool headed = false;
  const auto next = filled_lines(source, poll);
  for (auto line = next(); line && sampled < lines_to_sample; line = next()) {
    if (line->text.starts_with("# ")) continue;
    if (sampled++ == 0) headed = find_ends(words_in(line->text)).has_value();
    std::string bare;  // what lies outside quotes
    for (bool quoted = false; const char c : line->text) {
      quoted = quoted != (c == '"');
      if (!quoted && candidates.contains(c) && !bare.contains(c)) bare += c;
    }
    for (const char c : bare) ++counts[candidates.find(c)];
  }
  const auto most = std::ranges::max_element(counts);
  if (has_extension(source->path, {".csv", ".tsv"}) ? *most > 0 : headed && *most == sampled) {
    return [=, delimiter = candidates[most - counts.begin()]] { return csv_rows(source, delimiter, poll); };
  }
  return [=] { return word_rows(source, poll); };
}

// The value of the key 'weight' in a Python dictionary, as NetworkX writes an edge's attributes.
std::optional<std::string> weight_among(std::string_view attributes, const lang::Location& where) {
  std::optional<std::string> weight;
  std::string item;
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < attributes.size(); ++at) {
    const char c = attributes[at];
    if (quote != 0) {
      at += c == '\\' ? 1 : 0;
      quote = c == quote ? '\0' : quote;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (depth == 1 && (c == ',' || c == '}')) {
      const std::string_view entry = trimmed(item);
      if (boost::istarts_with(entry, "'weight':") || boost::istarts_with(entry, "\"weight\":")) {
        std::string_view value = trimmed(entry.substr(entry.find(':') + 1));
        if (value.starts_with("np.") && value.ends_with(')')) {  // NumPy 2 prints np.float64(2.0)
          value = value.substr(0, value.size() - 1).substr(value.find('(') + 1);
        }
        weight = value;
      }
      item.clear();
      if (c == ',') continue;
      const std::string_view after = trimmed(attributes.substr(at + 1));
      if (after.empty() || after.starts_with('#')) return weight;
      break;
    } else {
      depth += int{c == '{' || c == '[' || c == '('} - int{c == '}' || c == ']' || c == ')'};
    }
    if (at > 0) item += c;
  }
  throw lang::Error(where, "these attributes are not as NetworkX writes them", "such as {'weight': 2}");
}

class EdgeList {
 public:
  EdgeList(SourcePtr source, const Poll& poll) : source_(std::move(source)), table_(open_table(source_, poll)) {}

  Graph read() && {
    find_layout();
    const auto names = node_names(spellings());
    if (!header_ && weighted_ && !has_extension(source_->path, {".csv", ".tsv"})) refuse_split_names();
    GraphBuilder builder;
    for (const auto next = links(); const auto link = next();) {
      builder.add_edge(names.at(link->from), names.at(link->to), link->arrows, link->weight, link->where);
      if (link->says_more) builder.note_other_edge_data();
    }
    return builder.finish({.source = source_}, header_ ? "" : header_hint);
  }

 private:
  struct Link {
    std::string from;
    std::string to;
    Arrows arrows = Arrows::both;
    std::optional<int> weight;
    bool says_more = false;
    lang::Location where;
  };

  [[nodiscard]] lang::Location place(const Row& row) const { return line_start(source_, row.line); }

  [[nodiscard]] Stream<Row> rows_from(std::uint32_t line) const {
    return filter(table_(), [line](const Row& row) { return !row.comment && row.line >= line; });
  }

  [[nodiscard]] Stream<Link> links() const {
    // A header comes again where files were joined.
    auto rows = filter(rows_from(start_), [this](const Row& row) { return !header_ || row.cells != header_->cells; });
    return map(std::move(rows), [this](const Row& row) { return header_ ? by_header(row) : by_position(row); });
  }

  [[nodiscard]] Spellings spellings() const {
    Spellings all;
    for (const auto next = links(); const auto link = next();) {
      if (!all.contains(link->from) && !all.contains(link->to)) {
        if (const auto ends = find_ends({link->from, link->to}); ends && ends->certain && !header_) {
          throw lang::Error(link->where, "this header is not the first row", "start the lines above it with '# '");
        }
      }
      all.try_emplace(link->from, link->where);
      all.try_emplace(link->to, link->where);
      require_node_count(all.size() / 2, link->where);  // a number may be spelt in two ways
    }
    return all;
  }

  // Titles may stand above a header, and a header may be the last of the comments, as NumPy writes it.
  void find_layout() {
    const auto next = table_();
    std::optional<Row> comment;
    std::optional<Row> row;
    const auto is_title = [](const Row& each) {
      return each.cells.size() - std::ranges::count(each.cells, std::string()) == 1;
    };
    for (row = next(); row && (row->comment || is_title(*row)); row = next()) {
      comment = row->comment ? row : std::nullopt;
      if (row->comment && boost::istarts_with(boost::join(row->cells, " "), "directed graph")) {
        arrows_ = Arrows::forward;  // as the files of SNAP say it
      }
      if (boost::istarts_with(row->cells[0], "sep=")) start_ = row->line + 1;  // as Excel names the delimiter
    }
    if (!row) return;
    if (is_header(*row) && (find_ends(row->cells)->certain || cannot_be_edge(*row))) {
      take_header(*row);
    } else if (comment && is_header(*comment) && filled_width(*comment) == filled_width(*row) &&
               !row->cells.back().ends_with('}')) {
      take_header(*comment);
    } else {
      refuse_counts(*row);
    }
  }

  void take_header(const Row& row) {
    header_ = row;
    columns_ = read_header(row.cells, place(row));
    start_ = row.line + 1;
  }

  struct Summary {
    std::size_t rows = 0;
    std::set<std::string> nodes;  // as if there were no header
    bool weighted = false;
  };

  [[nodiscard]] Summary summary_after(const Row& first) const {
    Summary summary;
    for (const auto next = rows_from(first.line + 1); const auto row = next();) {
      ++summary.rows;
      summary.nodes.insert(row->cells.begin(),
                           row->cells.begin() + std::min<std::ptrdiff_t>(std::ssize(row->cells), 2));
      summary.weighted |= filled_width(*row) > 2;
      if (summary.nodes.size() > max_nodes) break;
    }
    return summary;
  }

  // A graph is connected, so an edge has a node that some other edge has too.
  [[nodiscard]] bool cannot_be_edge(const Row& row) const {
    if (filled_width(row) > 2 && !row.cells[2].starts_with('{') &&
        row.cells[2].find_first_not_of("+-.e0123456789") != std::string::npos) {
      return true;
    }
    const Summary rest = summary_after(row);
    return row.cells[0].empty() || (!rest.nodes.contains(row.cells[0]) && !rest.nodes.contains(row.cells[1]));
  }

  // Many programs start an edge list with the numbers of its nodes and edges.
  void refuse_counts(const Row& row) {
    const Summary rest = summary_after(row);
    weighted_ = rest.weighted || filled_width(row) > 2;
    if (filled_width(row) != 2 || rest.rows == 0) return;
    if (lang::to_integer<std::size_t>(row.cells[0]) == rest.nodes.size() &&
        lang::to_integer<std::size_t>(row.cells[1]) == rest.rows) {
      throw lang::Error(place(row), "this line is ambiguous: it may be an edge, or the counts of the nodes and edges",
                        "remove the counts, or put the header 'source target' above the edges");
    }
  }

  [[nodiscard]] Arrows arrows_in(const Row& row) const {
    const auto says = [&](const char* word) { return boost::iequals(row.cells[*columns_.type], word); };
    const bool yes_or_no = !boost::iequals(header_->cells[*columns_.type], "type");
    const bool directed = says("directed") || (yes_or_no && (says("true") || says("yes") || says("1")));
    if (yes_or_no && !directed && !says("false") && !says("no") && !says("0")) {
      throw lang::Error(place(row), "this row does not say whether its edge is directed", "write true or false");
    }
    return directed ? Arrows::forward : Arrows::both;
  }

  // NetworkX writes the names "Rack 1" and "Rack 2" without quotes, so that they look like one name and two weights.
  void refuse_split_names() const {
    std::map<std::string, std::set<std::optional<int>>> followers;  // none where it is certainly a whole name
    bool mixed = false;
    for (const auto next = links(); const auto link = next();) {
      mixed |= !link->weight;
      followers[link->from].emplace();
      followers[link->to].insert(link->weight);
    }
    for (const auto& [name, numbers] : followers) {
      if (mixed && numbers.size() > 1 && !numbers.contains(std::nullopt) && !to_whole_number(name)) {
        throw lang::Error({.source = source_},
                          fmt::format("the numbers after '{}' may be weights or parts of names", name),
                          "put names with blanks in double quotes, or give every edge a weight");
      }
    }
  }

  [[nodiscard]] Link by_header(const Row& row) const {
    if (filled_width(row) > header_->cells.size() || row.cells.size() < filled_width(*header_)) {
      // NetworkX's attributes have no header of their own.
      if (filled_width(*header_) == 2 && columns_.source == 0 && filled_width(row) > 2 &&
          row.cells[2].starts_with('{')) {
        return by_position(row);
      }
      throw lang::Error(place(row), fmt::format("this row has {} cells, but the header has {}", row.cells.size(),
                                                filled_width(*header_)));
    }
    return link(row, columns_.type ? arrows_in(row) : arrows_,
                columns_.weight ? std::optional(row.cells[*columns_.weight]) : std::nullopt);
  }

  [[nodiscard]] Link by_position(const Row& row) const {
    if (row.cells.size() > 2 && row.cells[2].starts_with('{')) {
      const std::vector attributes(row.cells.begin() + 2,
                                   row.cells.begin() + static_cast<std::ptrdiff_t>(filled_width(row)));
      return link(row, arrows_, weight_among(boost::join(attributes, ","), place(row)));
    }
    if (row.cells.size() < 2 || filled_width(row) > 3) {
      throw lang::Error(place(row), "without a header, a line of an edge list holds two nodes and perhaps a weight",
                        "write 'a b' or 'a b 5', or name the columns source, target and weight; other formats need "
                        "the extension .dot, .graphml or .g6");
    }
    return link(row, arrows_, weighted_ && row.cells.size() > 2 ? std::optional(row.cells[2]) : std::nullopt);
  }

  [[nodiscard]] Link link(const Row& row, Arrows arrows, const std::optional<std::string>& weight) const {
    const auto where = place(row);
    const auto checked = [&](std::string cell, const char* what) {
      if (cell.empty()) throw lang::Error(where, fmt::format("the {} is empty", what), "fill in that cell");
      if (starts_with_error_value(cell)) {
        throw lang::Error(where, fmt::format("'{}' is a spreadsheet's error value", cell), "correct that cell");
      }
      return cell;
    };
    return {.from = checked(row.cells[columns_.source], "source"),
            .to = checked(row.cells[columns_.target], "target"),
            .arrows = arrows,
            .weight = weight
                          ? std::optional(parse_weight(checked(*weight, "weight"), where, header_ ? "" : header_hint))
                          : std::nullopt,
            .says_more = filled_width(row) > 2 && row.cells[2] != "{}",
            .where = where};
  }

  SourcePtr source_;
  Table table_;
  std::optional<Row> header_;
  Columns columns_;
  Arrows arrows_ = Arrows::both;  // where no column tells
  std::uint32_t start_ = 0;       // the line from which on rows are edges
  bool weighted_ = false;         // without a header: some row has a third cell
};

}  // namespace

Graph parse_edge_list(const SourcePtr& source, const Poll& poll) { return EdgeList(source, poll).read(); }

}  // namespace riffle::instance
