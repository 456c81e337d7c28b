// Makes a certificate, by searching again with nothing left out and measuring the graphs.
#pragma once

#include <string>
#include <vector>

#include "certificate/outline.hpp"
#include "report/stored/job.hpp"

namespace riffle::certificate {

// Those that hold, and that a certificate can cover.
Claims covered(const verify::CheckResult& check);

// The content of the file, the same at any number of threads. Throws search::Stopped.
std::string write(const report::Job& job, const std::vector<verify::CheckResult>& checks, const search::Limits& limits);

}  // namespace riffle::certificate
