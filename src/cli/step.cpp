// riffle step: a walk through a model, one chosen step at a time.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <iostream>
#include <random>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "lang/text.hpp"
#include "report/output.hpp"
#include "report/state_graph.hpp"
#include "report/trace_file.hpp"

namespace riffle::cli {
namespace {

using report::Lines;
using report::Tone;

constexpr std::uint64_t most_random_steps = 100'000;
constexpr const char* help = R"(  NUMBER       take that step
  undo [K]     take back the last K steps
  random [K]   take K steps at random
  print EXPR   evaluate an expression, as a claim would
  state        show all variables, and the messages in flight
  trace        show the walk so far
  save FILE    write the walk as a trace file
  quit
)";

std::uint64_t number_in(const std::string& text) {
  const std::uint64_t number = text.empty() ? 1 : lang::to_integer<std::uint64_t>(text).value_or(0);
  if (number == 0) {
    throw lang::Error(fmt::format("'{}' is neither a command nor a number from 1", report::printable(text)),
                      "'help' lists the commands");
  }
  return number;
}

std::string offer(const report::Move& move) {
  std::string text = move.text;
  text += move.cause.choices.empty() ? "" : fmt::format(", choosing {}", fmt::join(move.cause.choices, ", "));
  text += move.effect.sends.empty() ? "" : fmt::format("; sends {}", fmt::join(move.effect.sends, ", "));
  return text + (move.effect.changes.empty() ? "" : fmt::format("   [{}]", fmt::join(move.effect.changes, ", ")));
}

struct Violation {
  std::uint32_t claim = 0;
  std::uint32_t case_index = 0;
  std::string reason;
};

// With several initial states, choosing one is the first step.
class Walk {
 public:
  Walk(verify::Trace trace, std::uint64_t seed, const search::Limits& limits)
      : trace_(std::move(trace)),
        world_(trace_.stage->world),
        starts_(world_.starts(world_.machine().instance().initiators)),
        random_(seed),
        limits_(limits) {
    trace_ = {.stage = trace_.stage, .claim = verify::runtime_claim, .start = trace_.start, .steps = trace_.steps};
    if (starts_.empty()) {
      throw lang::Error("the model has no initial state on this instance");
    }
    if (!started() && starts_.size() == 1) {
      trace_.start = starts_[0];
    }
  }

  void show_trace(Lines& out) const {
    out.begin(0).add("Walk on " + instance::describe(world_.machine().instance()), Tone::strong);
    show_frames(out, 0);
  }

  void show_choices(Lines& out) const {
    std::vector<std::string> offers;
    for (std::size_t i = 0; !started() && i < starts_.size(); ++i) {
      std::vector<std::string> parts;
      for (report::Move& move : report::record(world_, starts_[i])) {
        move.text = world_.machine().instance().topology->names[move.cause.node] + (move.cause.crash ? " crashes" : "");
        parts.push_back(offer(move));
      }
      offers.push_back(fmt::format("start with {}", fmt::join(parts, " | ")));
    }
    const std::vector<system::Step> steps = enabled();
    for (const system::Step& step : steps) {
      offers.push_back(offer(report::record(world_, last(), step)) + (step.outcome.failure ? "; fails" : ""));
    }
    for (const Violation& broken : violations()) {
      const std::string name = broken.claim == verify::runtime_claim ? verify::runtime_claim_name
                                                                     : trace_.stage->program->claims[broken.claim].name;
      out.begin(0).add(fmt::format("{} is violated: {}", name, broken.reason), Tone::bad);
    }
    if (has_state() && system::is_final(world_.steps(last()))) {
      out.begin(0).add("This state is final.");
    }
    for (std::size_t i = 0; i < offers.size(); ++i) {
      out.begin(2).add(fmt::format("{}) ", i + 1), Tone::strong).add(offers[i]);
    }
  }

  // Whether the walk has moved.
  bool obey(const std::string& command, const std::string& argument, Lines& out) {
    const std::size_t shown = started() ? trace_.steps.size() + 1 : 0;
    if (command == "undo") {
      undo(number_in(argument));
      return true;
    }
    if (command == "random") {
      wander(number_in(argument));
    } else if (command == "print") {
      require_state();
      out.begin(0).add(eval::evaluate(world_.machine(), argument, world_.snapshot(last())));
    } else if (command == "state") {
      require_state();
      report::print_state(out, report::tell(trace_, {}), 2);
    } else if (command == "trace") {
      show_trace(out);
    } else if (command == "save") {
      save(argument);
      out.begin(0).add("Wrote " + argument);
    } else if (!take(number_in(argument.empty() ? command : command + " " + argument) - 1)) {
      throw lang::Error(fmt::format("there is no step {} here", command));
    }
    show_frames(out, shown);
    return started() && trace_.steps.size() + 1 != shown;
  }

  // Stops early where a claim is violated or no step is left.
  void wander(std::uint64_t count) {
    if (count > most_random_steps) {
      throw lang::Error(fmt::format("a random walk has at most {} steps", report::grouped(most_random_steps)));
    }
    if (count > 0 && !started()) {
      take(random_() % starts_.size());
    }
    for (std::size_t choices = 0; count > 0 && (choices = enabled().size()) > 0; --count) {
      limits_.check();
      take(random_() % choices);
      if (!violations().empty()) {
        return;
      }
    }
  }

 private:
  [[nodiscard]] bool started() const { return !trace_.start.outcomes.empty(); }
  [[nodiscard]] const system::State& last() const { return trace_.state(trace_.steps.size()); }
  [[nodiscard]] bool has_state() const { return !last().nodes.empty(); }

  void require_state() const {
    if (!has_state()) {
      throw lang::Error(started() ? "the last step failed, so there is no state" : "choose a start first");
    }
  }

  [[nodiscard]] std::vector<system::Step> enabled() const {
    std::vector<system::Step> steps = has_state() ? world_.steps(last()) : std::vector<system::Step>{};
    std::erase_if(steps, [](const system::Step& step) { return step.throttled; });
    return steps;
  }

  bool take(std::size_t choice) {
    if (!started() && choice < starts_.size()) {
      trace_.start = starts_[choice];
      return true;
    }
    std::vector<system::Step> steps = enabled();
    if (choice < steps.size()) {
      trace_.steps.push_back(std::move(steps[choice]));
    }
    return choice < steps.size();
  }

  void undo(std::uint64_t count) {
    if (count > trace_.steps.size() && starts_.size() > 1) {
      trace_.start = {};
    }
    trace_.steps.resize(trace_.steps.size() - std::min<std::size_t>(count, trace_.steps.size()));
  }

  void show_frames(Lines& out, std::size_t first) const {
    if (started() && first <= trace_.steps.size()) {
      const report::Story story = report::tell(trace_, {});
      for (std::size_t frame = first; frame < story.frames.size(); ++frame) {
        report::print_frame(out, story, frame, 0);
      }
    }
  }

  // The claims that the last step alone shows to be false.
  [[nodiscard]] std::vector<Violation> violations() const {
    std::vector<Violation> found;
    verify::Trace tail{.stage = trace_.stage, .claim = verify::runtime_claim, .start = trace_.start};
    if (!trace_.steps.empty()) {
      tail.start.state = trace_.state(trace_.steps.size() - 1);
      tail.steps = {trace_.steps.back()};
    }
    const auto shows = [&] {
      verify::Confirmation confirmation = verify::confirm(tail, limits_);
      if (confirmation.shows) {
        found.push_back({tail.claim, tail.case_index, confirmation.reason});
      }
      return confirmation.shows;
    };
    if (!has_state()) {
      if (started()) {
        shows();
      }
      return found;
    }
    for (tail.claim = 0; tail.claim < trace_.stage->program->claims.size(); ++tail.claim) {
      const lang::Claim& claim = trace_.stage->program->claims[tail.claim];
      const bool local = lang::traits_of(claim.kind).demand != lang::Demand::none;
      const std::size_t cases = local && !claim.uses_can ? eval::cases(world_.machine(), tail.claim).size() : 0;
      for (tail.case_index = 0; tail.case_index < cases && !shows();) {
        ++tail.case_index;
      }
    }
    return found;
  }

  void save(const std::string& file) const {
    if (file.empty() || !started()) {
      throw lang::Error(file.empty() ? "'save' needs the name of a file" : "choose a start first");
    }
    verify::Trace saved = trace_;
    const std::vector<Violation> broken = violations();
    if (!broken.empty()) {
      saved.claim = broken[0].claim;
      saved.case_index = broken[0].case_index;
    }
    report::Recording recording = report::record(saved);
    recording.claim = broken.empty() ? "" : recording.claim;
    report::write_trace(file, recording);
  }

  verify::Trace trace_;
  const system::World& world_;
  std::vector<system::Start> starts_;
  std::mt19937_64 random_;  // its numbers, unlike a distribution's, are the same everywhere
  const search::Limits& limits_;
};

verify::Trace from_trace(const StepOptions& options, const search::Limits& limits, Lines& out) {
  if (!options.selection.overrides.empty() || !options.selection.checks.empty() || options.clock) {
    throw lang::Error("a trace has its own instance and settings", "leave out the options that would change them");
  }
  report::Recording recording = report::read_trace(options.path);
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
  return {std::make_shared<verify::Stage>(program, plan.settings, family.next().value().instance, options.clock)};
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
    report::write_file(options.dot, report::state_graph_dot(*trace.stage, limits));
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
