// What the fuzz targets share. Each defines `feed_NAME`, for which lang::Error is the only right way to fail.
#pragma once

#include <fstream>
#include <string>

#include "lang/diagnostic.hpp"

namespace riffle::fuzz {

// Writes the input to the working folder, which scripts/fuzz makes for the run, and returns the file's name.
inline std::string save(const std::string& name, const std::string& input) {
  std::ofstream(name, std::ios::binary) << input;
  return name;
}

}  // namespace riffle::fuzz
