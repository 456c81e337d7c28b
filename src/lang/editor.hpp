// What an editor needs to know of a file, whether or not it has errors.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "lang/diagnostic.hpp"
#include "lang/syntax/lexer.hpp"

namespace riffle::lang {

// Texts that stand in for the files at these paths, which need not exist.
using Buffers = std::map<std::filesystem::path, std::string>;

// A use may have several: `p.x` links to the `x` of each process that `p` may play.
struct Link {
  Location use;
  Location definition;  // the declared name, or the whole file for the path of an `import` or `model`
};

struct Analysis {
  std::vector<Diagnostic> diagnostics;     // those that `load` would throw
  std::vector<Link> links;                 // by the path and the position of the use
  std::vector<std::vector<Token>> tokens;  // of each file that was read, the given one first
};

// Reads a model, or a spec with its model, and their imports. Bad input does not make it throw.
Analysis analyse(const std::filesystem::path& path, const Buffers& buffers = {});

}  // namespace riffle::lang
