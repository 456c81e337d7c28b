// Checks the evidence in a certificate with the plain interpreter. It uses nothing of the search, the step tables or
// the reductions, so that a fault in them cannot hide here too.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "certificate/file.hpp"
#include "certificate/outline.hpp"
#include "system/coverage.hpp"
#include "verify/results/vacuity.hpp"

namespace riffle::certificate {

// The evidence does not prove what it is meant to. what() says where, and why.
struct Rejected : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Confirmed {
  std::uint64_t states = 0;  // or the nodes of diagrams
  // The claims that the evidence leaves unproved after all, with the reason: they are vacuous, or a run is cut off.
  std::map<std::uint32_t, std::string> unproved;
};

// What all parts of a check have shown, beyond their numbers.
struct Sightings {
  system::Coverage premises;
  std::map<const lang::Claim*, verify::Exercise> exercise;
  std::map<const lang::Claim*, std::string> unproved;
  bool cut = false;
};

// Reads and checks the parts that these claims need. Throws Rejected, and what the reader and the guard do.
Confirmed confirm(const verify::Plan& plan, instance::Family family, const Claims& claims, Evidence evidence,
                  Reader& reader, unsigned threads, const Guard& guard);

}  // namespace riffle::certificate
