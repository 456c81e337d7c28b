// Makes a certificate, by searching again with nothing left out and measuring the graphs.
#pragma once

#include <string>
#include <vector>

#include "certificate/outline.hpp"
#include "report/stored/job.hpp"

namespace riffle::certificate {

struct Written {
  std::string file;  // the same at any number of threads
  Header header;
};

// For the claims that hold, and that a certificate can cover. Throws search::Stopped.
Written write(const report::Job& job, const std::vector<verify::CheckResult>& checks, const search::Limits& limits);

}  // namespace riffle::certificate
