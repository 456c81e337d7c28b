// Checks one part whose evidence is a decision diagram. docs/certificates.md has the argument.
#pragma once

#include "certificate/checker.hpp"

namespace riffle::certificate {

// Returns the number of its nodes. Throws Rejected, and what the reader and the guard do.
std::size_t check_diagram(const verify::Plan& plan, const Part& part, Reader& reader, const Guard& guard,
                          Sightings& sightings);

}  // namespace riffle::certificate
