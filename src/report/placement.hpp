// Where to draw the nodes of a network and the resources of a scenario. Neighbours lie about one unit apart, and the
// least x and y are 0.
#pragma once

#include "eval/instance.hpp"
#include "report/markup.hpp"

namespace riffle::report {

std::vector<Point> place_nodes(const eval::Topology& topology);

// On whole coordinates. A resource that has no cell on a board gets one beside its neighbours on the routes.
std::vector<Point> place_resources(const eval::Scenario& scenario);

}  // namespace riffle::report
