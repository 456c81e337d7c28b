// riffle step: sets up a walk through a model, and reads its commands.
#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/walk.hpp"
#include "report/export/state_graph.hpp"
#include "report/output.hpp"
#include "report/stored/replay.hpp"
#include "report/stored/trace_file.hpp"

namespace riffle::cli {
namespace {

using report::Lines;
using report::Tone;

constexpr const char* help = R"(  NUMBER       take that step
  undo [K]     take back the last K steps
  random [K]   take K steps at random
  print EXPR   evaluate an expression, as a claim would
  state        show all variables, and the messages in flight
  trace        show the walk so far
  save FILE    write the walk as a trace file
  quit
)";

verify::Trace from_trace(const StepOptions& options, const search::Limits& limits, Lines& out) {
  if (!options.selection.overrides.empty() || !options.selection.checks.empty() || options.clock) {
    throw lang::Error("a trace has its own instance and settings", "leave out the options that would change them");
  }
  report::Recording recording = report::read_trace(options.path, limits);
  recording.claim.clear();
  report::Replay replayed = report::replay(recording, limits);
  if (!replayed.obstacle.empty()) {
    out.begin(0).add("Only part of the trace can still happen: " + replayed.obstacle, Tone::doubtful);
  }
  return std::move(replayed.evidence.trace);
}

verify::Trace from_spec(const StepOptions& options, const search::Limits& limits, Lines& out) {
  const auto program = std::make_shared<const lang::Program>(lang::load(options.path));
  verify::Selection selection = options.selection;
  selection.needs_claims = false;
  selection.reduce = false;
  const verify::Plan plan = verify::make_plans({program}, selection).front();
  const instance::Family family = instance::open_family(*program, plan.request, [&] { limits.check(); });
  if (family.size > 1) {
    out.begin(0).add(fmt::format("This is the first of {}; options such as --topology choose another.",
                                 report::counted(family.size, "instance")),
                     Tone::faint);
  }
  return {std::make_shared<verify::ReferenceModel>(program, plan.settings, family.next().value().instance,
                                                   options.clock, limits)};
}

}  // namespace

report::Status step(const StepOptions& options, const search::Limits& limits) {
  const Console console({options.dot});
  const bool interactive = isatty(STDIN_FILENO) != 0;
  Lines out = console.lines();
  verify::Trace trace =
      options.path.ends_with(".json") ? from_trace(options, limits, out) : from_spec(options, limits, out);
  if (!options.dot.empty()) {
    console.print(out);
    report::write_file(options.dot, report::state_graph_dot(*trace.reference_model, limits));
    return report::Status::as_expected;
  }
  Walk walk(std::move(trace), options.seed, limits);
  walk.wander(options.random);
  walk.show_trace(out);
  walk.show_choices(out);
  console.print(out);
  console.print(interactive ? "Type a number, or 'help'.\n> " : "");
  for (std::string command, argument; std::cin >> command && command != "quit";
       console.print(interactive ? "> " : "")) {
    argument.clear();
    std::getline(std::cin, argument);
    out = console.lines();
    try {
      if (command == "help") {
        console.print(help);
      } else if (walk.obey(command, boost::trim_copy(argument), out)) {
        walk.show_choices(out);
      }
    } catch (const lang::Error& error) {
      if (!interactive) {
        throw;  // the rest of a script would act on the wrong state
      }
      std::cerr << error.what() << '\n';
    }
    console.print(out);
  }
  return report::Status::as_expected;
}

}  // namespace riffle::cli
