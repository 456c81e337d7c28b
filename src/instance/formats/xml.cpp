#include "instance/formats/xml.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "instance/limits.hpp"

namespace riffle::instance {
namespace {

constexpr std::size_t bytes_at_a_time = std::size_t{1} << 16U;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

class Reader {
 public:
  // A source is UTF-8, whatever it declares.
  Reader(const SourcePtr& source, const XmlHandlers& handlers)
      : source_(source), handlers_(handlers), parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), guarded<&Reader::open>, guarded<&Reader::close>);
    XML_SetCharacterDataHandler(parser_.get(), guarded<&Reader::add_text>);
  }

  void read(const Poll& poll) {
    std::string_view rest = source_->text;
    do {
      poll();
      const std::string_view piece = rest.substr(0, bytes_at_a_time);
      rest.remove_prefix(piece.size());
      const auto status = XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), rest.empty() ? 1 : 0);
      if (interruption_) std::rethrow_exception(interruption_);
      if (status != XML_STATUS_OK) {
        throw lang::Error(place(),
                          fmt::format("this is not valid XML: {}", XML_ErrorString(XML_GetErrorCode(parser_.get()))));
      }
    } while (!rest.empty());
  }

 private:
  // No exception may pass through C.
  template <auto method, class... Arguments>
  static void guarded(void* reader, Arguments... arguments) {
    Reader& self = *static_cast<Reader*>(reader);
    try {
      if (!self.interruption_) (self.*method)(arguments...);
    } catch (...) {
      self.interruption_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  void open(const char* name, const char** attributes) {
    if (texts_.size() == max_nesting)
      throw lang::Error(place(), fmt::format("this is nested more than {} deep", max_nesting));
    texts_.emplace_back();
    childless_ = true;
    handlers_.open({.name = without_prefix(name), .attributes = attributes, .where = place()});
  }

  void close(const char* name) {
    handlers_.close(without_prefix(name), texts_.back());
    texts_.pop_back();
    childless_ = false;
  }

  void add_text(const char* text, int size) {
    if (childless_) texts_.back().append(text, static_cast<std::size_t>(size));
  }

  [[nodiscard]] lang::Location place() const {
    auto where = line_start(source_, static_cast<std::uint32_t>(XML_GetCurrentLineNumber(parser_.get())));
    where.column += static_cast<std::uint32_t>(XML_GetCurrentColumnNumber(parser_.get()));
    return where;
  }

  const SourcePtr& source_;
  const XmlHandlers& handlers_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_;
  std::exception_ptr interruption_;
  std::vector<std::string> texts_;  // of the open elements
  bool childless_ = false;          // the innermost of them, so far
};

}  // namespace

std::optional<std::string_view> XmlTag::find(std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (pair[0] == attribute) return pair[1];
  }
  return std::nullopt;
}

std::string_view XmlTag::at(std::string_view attribute) const {
  if (const auto value = find(attribute)) return *value;
  throw lang::Error(where, fmt::format("this '{}' lacks the attribute '{}'", name, attribute));
}

void read_xml(const SourcePtr& source, const XmlHandlers& handlers, const Poll& poll) {
  Reader(source, handlers).read(poll);
}

}  // namespace riffle::instance
