// Ends the process when work goes on past a limit.
//
// A search asks Limits whether to stop, and stops in good order. A library that reads a file does not ask, and neither
// does a wait on a pipe. So the thread that watches the limits also ends the process itself, once a limit has been
// passed by too much. That holds for all code, including what is written later.
#pragma once

#include <functional>
#include <string>

#include "report/view/findings.hpp"
#include "search/limits.hpp"

namespace riffle::cli {

// For Limits to call with each of its readings. It does not return if it ends the process.
void enforce_limits(const search::Reading& reading);

// Says what the command is doing, for as long as it lives.
class Phase {
 public:
  // `doing` completes "the limit was reached while ...". A phase that `has_results`, which an abrupt end would lose,
  // gets longer to stop by itself. That is asked from another thread.
  explicit Phase(std::string doing, std::function<bool()> has_results = [] { return false; });
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase();

 private:
  friend void enforce_limits(const search::Reading& reading);
  std::string doing_;
  std::function<bool()> has_results_;
  const Phase* outer_;
};

// What to save before an abrupt end, on the watching thread. Once it is destroyed, the command has its outcome and is
// left to exit.
class Rescue {
 public:
  struct Actions {
    std::function<report::Status()> status = [] { return report::Status::incomplete; };
    std::function<void(const std::string& why)> save = [](const std::string&) {};
  };
  explicit Rescue(Actions actions);
  Rescue(const Rescue&) = delete;
  Rescue& operator=(const Rescue&) = delete;
  ~Rescue();
};

}  // namespace riffle::cli
