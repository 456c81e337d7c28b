// Families of topologies with initiators and ids, covering every case that a program can tell apart.
#pragma once

#include "instance/family.hpp"

namespace riffle::instance {

Family open_networks(const lang::Program& program, const Request& request, const lang::Setting& topology,
                     const Poll& poll);

}  // namespace riffle::instance
