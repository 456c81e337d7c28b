// The text inside a certificate, checked against the election whatever specs it names.
#include <sstream>

#include "certificate/checker.hpp"
#include "fuzz.hpp"

namespace riffle::fuzz {
namespace {

void certify(const std::string& file) {
  static const auto program =
      std::make_shared<const lang::Program>(lang::load(RIFFLE_ROOT "/specs/tree-election.spec"));
  const certificate::Guard unlimited = [](std::uint64_t) {};
  certificate::Reader reader(file, unlimited);
  const certificate::Header header = reader.header();
  for (const lang::Setting& setting : header.job.selection.overrides) {
    if (setting.value.contains('/')) return;  // it could name any file
  }
  const verify::Plan plan = verify::make_plans({program}, header.job.selection).front();
  const certificate::Evidence evidence = header.checks.empty() ? certificate::Evidence() : header.checks[0].evidence;
  certificate::Claims claims;
  for (const verify::Expectation& expected : plan.claims) {
    if (!certificate::why_not_coverable(plan, expected.claim, evidence)) claims.push_back(expected.claim);
  }
  confirm(plan, certificate::whole_family(plan, [] {}), claims, evidence, reader, 1, unlimited);
  reader.require_end();
}

}  // namespace

void feed_certificate(const std::string& input) {
  certificate::Compressor compressor;
  std::istringstream lines(input);
  for (std::string line; std::getline(lines, line);) compressor.add_line(line);
  const std::string file = save("input.cert", std::move(compressor).finish());
  try {
    report::blame(file, "", [&] { certify(file); });
  } catch (const certificate::Rejected& flaw) {
    throw lang::Error(flaw.what());
  }
}

}  // namespace riffle::fuzz
