// What the fuzz targets share. Each defines `feed`, for which lang::Error is the only right way to fail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>

#include "lang/diagnostic.hpp"

namespace riffle::fuzz {

void feed(const std::string& input);

// Writes the input to the working folder, which scripts/fuzz makes for the run, and returns the file's name.
inline std::string save(const std::string& name, const std::string& input) {
  std::ofstream(name, std::ios::binary) << input;
  return name;
}

}  // namespace riffle::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one source file
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    riffle::fuzz::feed({data, data + size});
  } catch (const riffle::lang::Error&) {
    return 0;
  }
  return 0;
}
