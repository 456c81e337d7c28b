// All that one run of the checker found, and what it amounts to. Every report is made from this.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "verify/results/result.hpp"

namespace riffle::report {

// Something that makes a pass mean less than it seems to.
struct Warning {
  std::filesystem::path spec;
  const char* kind = "";  // step, branch, message, premise or unread
  lang::Location where;
  std::string message;
  bool incidental = false;  // code that an instance option may well have been meant to switch off
};

struct Findings {
  std::vector<verify::CheckResult> checks;
  std::vector<Warning> warnings;
  bool strict = false;  // warnings fail the run
};

// The exit codes.
enum class Status : std::uint8_t { as_expected = 0, differs = 1, bad_input = 2, incomplete = 3, internal_fault = 4 };

// One line of a report: a claim of a check, or its `expect states`.
struct Item {
  std::string name;
  lang::Location where;
  Status status = Status::as_expected;
  std::string summary;                         // such as "violated, but expected to hold"
  const verify::ClaimResult* claim = nullptr;  // null for `expect states`
};
std::vector<Item> items(const verify::CheckResult& check);

Status status_of(const Findings& findings);

// The claim as the spec states it; null for the built-in one.
const lang::Claim* stated(const verify::CheckResult& check, const verify::ClaimResult& claim);

// For each spec, what none of its checks reached and what any of them left unread.
std::vector<Warning> coverage_warnings(const std::vector<verify::CheckResult>& checks);

}  // namespace riffle::report
