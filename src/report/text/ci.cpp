#include "report/text/ci.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/text/terminal.hpp"
#include "report/view/advice.hpp"
#include "report/view/markup.hpp"

namespace riffle::report {
namespace {

using verify::CheckResult;

// It takes text that is printable, line by line.
std::string command_message(const std::string& text) { return replaced(text, {{"%", "%25"}, {"\n", "%0A"}}); }

std::string command_value(const std::string& text) {
  return replaced(command_message(printable(text)), {{":", "%3A"}, {",", "%2C"}});
}

// GitLab's parser gives up on a text of some megabytes; GitHub cuts a message at 4,096 characters.
constexpr std::size_t longest_junit_text = 200'000;
constexpr std::size_t longest_annotation = 3'500;

// Leaves out the middle of a long run, whose end matters most.
std::string account(const CheckResult& check, const Item& item, std::size_t longest) {
  Lines out;
  out.begin(0).add(fmt::format("{}: {}", item.name, item.summary));
  for (const verify::Restriction& cutoff : check.cutoffs) {
    out.add("; within " + cutoff.text);
  }
  out.add(check.plan.environment.perfect_timeouts ? "; with perfect timeouts" : "");
  if (item.claim != nullptr && item.claim->evidence) {
    print_run(out, *item.claim->evidence, 0);
  }
  for (const std::string& sentence : item.claim == nullptr ? Words() : advice(check, *item.claim)) {
    out.begin(0).add("note: " + sentence);
  }
  std::string text = out.text();
  if (text.size() > longest) {
    const std::size_t head = text.rfind('\n', longest / 2) + 1;
    text.replace(head, text.find('\n', text.size() - longest / 2) - head, "...");
  }
  return text;
}

struct Case {
  std::string name;
  lang::Location where;
  Status status = Status::as_expected;
  std::string message;
  std::string text;
};

struct JunitCounts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  double seconds = 0;

  [[nodiscard]] std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests, failures, errors, seconds);
  }
};

std::string test_case(const std::string& suite, const Case& one, double seconds) {
  std::string text = fmt::format(R"(    <testcase classname="{}" name="{}" file="{}" line="{}" time="{:.3f}">)", suite,
                                 escaped(one.name), one.where.source ? escaped(one.where.source->path.string()) : "",
                                 std::max(one.where.line, 1U), seconds);
  if (one.status == Status::as_expected) {
    text += fmt::format("<system-out>{}</system-out>", with_entities(one.text));
  } else {
    text += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", one.status == Status::differs ? "failure" : "error",
                        escaped(one.message), with_entities(one.text));
  }
  return text + "</testcase>\n";
}

// Jenkins reads what follows the last dot of a class name as the class, and the rest as its package.
std::string test_suite(std::filesystem::path spec, const std::string& name, const std::vector<Case>& cases,
                       double seconds, JunitCounts& total) {
  const std::string suite = escaped(fmt::format("{}.{}", spec.replace_extension().string(), name));
  const JunitCounts own{
      cases.size(), static_cast<std::size_t>(std::ranges::count(cases, Status::differs, &Case::status)),
      static_cast<std::size_t>(std::ranges::count(cases, Status::incomplete, &Case::status)), seconds};
  total = {total.tests + own.tests, total.failures + own.failures, total.errors + own.errors, total.seconds + seconds};
  std::string text = fmt::format("  <testsuite name=\"{}\" {}>\n", suite, own.attributes());
  for (const Case& one : cases) {
    text += test_case(suite, one, seconds / static_cast<double>(cases.size()));
  }
  return text + "  </testsuite>\n";
}

// Each spec's warnings are one case, which passes unless the run is strict.
std::map<std::filesystem::path, Case> coverage_cases(const Findings& findings) {
  std::map<std::filesystem::path, Case> cases;
  for (const Warning& warning : findings.warnings) {
    const Case first{"coverage", warning.where, findings.strict ? Status::differs : Status::as_expected,
                     warning.message};
    cases.try_emplace(warning.spec, first).first->second.text +=
        printable(place_of(warning.where) + ": " + warning.message) + '\n';
  }
  return cases;
}

std::string annotation(const char* level, const lang::Location& where, const std::string& title,
                       const std::string& message) {
  std::string place = where.source ? "file=" + command_value(where.source->path.lexically_normal().string()) + "," : "";
  place += where.line > 0 ? fmt::format("line={},col={},", where.line, where.column) : "";
  return fmt::format("::{} {}title={}::{}\n", level, place, command_value(title), command_message(message));
}

}  // namespace

std::string junit_report(const Findings& findings) {
  JunitCounts total;
  std::string suites;
  for (const CheckResult& check : findings.checks) {
    std::vector<Case> cases;
    for (const Item& item : items(check)) {
      cases.push_back({item.name, item.where, item.status, item.summary, account(check, item, longest_junit_text)});
    }
    suites += test_suite(check.plan.program->spec_path, check.plan.name, cases, check.seconds, total);
  }
  for (const auto& [spec, one] : coverage_cases(findings)) {
    suites += test_suite(spec, "(all checks)", {one}, 0, total);
  }
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"riffle\" {}>\n{}</testsuites>\n",
                     total.attributes(), suites);
}

std::string github_annotations(const Findings& findings) {
  std::string text;
  for (const CheckResult& check : findings.checks) {
    for (const Item& item : items(check)) {
      if (item.status != Status::as_expected) {
        text += annotation("error", item.where, fmt::format("{} in {}", item.name, check.plan.name),
                           account(check, item, longest_annotation));
      }
    }
  }
  for (const Warning& warning : findings.warnings) {
    text += annotation(findings.strict ? "error" : "warning", warning.where, "Coverage of " + warning.spec.string(),
                       printable(warning.message));
  }
  return text;
}

}  // namespace riffle::report
