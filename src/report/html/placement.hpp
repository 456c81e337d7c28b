// Where to draw the nodes of a network and the resources of a scenario. Neighbours lie about one unit apart, and the
// least x and y are 0.
#pragma once

#include "eval/instance.hpp"
#include "report/view/markup.hpp"

namespace riffle::report {

std::vector<Point> place_nodes(const eval::Topology& topology);

struct BoardLayout {
  std::vector<Point> resources;
  std::vector<Point> walls;  // the leftmost cell of each
};

// On whole coordinates. A resource that has no cell on a board gets one beside its neighbours on the routes.
BoardLayout place_board(const eval::Scenario& scenario);

}  // namespace riffle::report
