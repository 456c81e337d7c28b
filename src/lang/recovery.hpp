// How one run finds many errors. Code throws Error where it cannot go on, and the nearest `attempt` around it records
// that and lets the next piece of work begin. What is built after an error has holes, so whoever owns the Diagnostics
// must call `throw_if_any` before anything leaves.
#pragma once

#include <exception>
#include <set>
#include <string>
#include <vector>

#include "lang/diagnostic.hpp"

namespace riffle::lang {

// A limit on the input's size. All further work would only meet it again, so none is attempted.
class LimitError : public Error {
 public:
  using Error::Error;
};

// Thrown at a use of something that has an error of its own. It abandons the work in silence.
struct AlreadyReported : std::exception {};

class Diagnostics {
 public:
  // Whether the work ran to its end. It may have recovered from errors on the way.
  template <class Work>
  bool attempt(Work work) {
    if (stopped_) return false;
    try {
      work();
      return true;
    } catch (const LimitError& error) {
      add(error);
      stopped_ = true;
    } catch (const Error& error) {
      add(error);
    } catch (const AlreadyReported&) {
      if (empty()) throw;  // a bug, which must not pass for a sound program
    }
    return false;
  }

  // A place keeps only its first error, however often it is checked.
  void add(const Error& error);
  [[nodiscard]] bool empty() const { return found_.empty(); }

  // File by file, in the order of the text. At most 20, and then one without a place that says there are more.
  [[nodiscard]] std::vector<Diagnostic> sorted() const;
  void throw_if_any() const;

 private:
  std::vector<Diagnostic> found_;
  bool stopped_ = false;
};

// The errors so far, and what they have made uncertain. The type checker blames nothing that these could explain.
struct Recovery {
  Diagnostics diagnostics;
  std::set<std::string> lost_names;     // whose declarations failed, so that any use may mean something unknown
  std::set<std::string> skipped_words;  // in text that did not parse, and so might have declared them
  bool any_name_may_exist = false;      // a whole file, process or part is missing
};

}  // namespace riffle::lang
