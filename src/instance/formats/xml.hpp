// XML as a stream of tags, through expat, so that a large file costs no memory beyond its text.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "instance/formats/lines.hpp"

namespace riffle::instance {

struct XmlTag {
  std::string_view name;  // without a namespace's prefix
  const char** attributes = nullptr;
  lang::Location where;

  [[nodiscard]] std::optional<std::string_view> find(std::string_view attribute) const;
  [[nodiscard]] std::string_view at(std::string_view attribute) const;  // throws lang::Error if there is none
};

struct XmlHandlers {
  std::function<void(const XmlTag& tag)> open;
  std::function<void(std::string_view name, std::string_view text)> close;  // with its text before any child
};

// Throws lang::Error, and whatever the handlers and `poll` throw.
void read_xml(const SourcePtr& source, const XmlHandlers& handlers, const Poll& poll);

}  // namespace riffle::instance
