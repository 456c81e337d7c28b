// The part of terminal.hpp that shows one run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "instance/family.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"

namespace riffle::report {
namespace {

constexpr std::size_t most_readings = 24;

std::size_t margin(const Story& story) { return story.timed ? 13 : 6; }

void print_variables(Lines& out, const Story& story, const Frame& frame, std::size_t indent) {
  for (NodeId node = 0; node < frame.nodes.size(); ++node) {
    Words values;
    for (std::size_t variable = 0; variable < frame.nodes[node].values.size(); ++variable) {
      values.push_back(assignment(story, frame, {node, variable}));
    }
    if (!values.empty()) {
      out.begin(indent).add(fmt::format("node {}: {}", story.actors[node].name, joined(values)), Tone::faint);
    }
  }
}

void print_situation(Lines& out, const Story& story, std::size_t indent) {
  const Frame& last = story.frames.back();
  for (NodeId node = 0; node < last.nodes.size(); ++node) {
    Words parts = situation(story, last.nodes[node]);
    if (last.nodes[node].waiting_at && !last.nodes[node].crashed) {
      parts.push_back("waits at " + place_of(*last.nodes[node].waiting_at));
    }
    if (!parts.empty()) {
      out.begin(indent).add(fmt::format("node {}: {}", story.actors[node].name, joined(parts, "; ")));
    }
  }
  if (!story.circle.empty()) {
    const Words names = node_names(story, story.circle);
    out.begin(indent).add(fmt::format("circle of waiting: {} -> {}", joined(names, " -> "), names[0]), Tone::strong);
  }
  Words flying;
  flying.reserve(last.in_flight.size());
  for (const MessageId id : last.in_flight) {
    flying.push_back(journey(story, id));
  }
  if (!flying.empty()) {
    out.begin(indent).add("in flight: " + joined(flying, "; "));
  }
}

void print_ending(Lines& out, const Story& story, std::size_t indent) {
  const verify::Confirmation& verdict = story.confirmation;
  const Tone tone = verdict.shows && !story.witness ? Tone::bad : Tone::strong;
  if (!verdict.reason.empty()) {
    out.begin(indent).add(
        fmt::format("{}{}: {}", story.claim, story.binding.empty() ? "" : " for " + story.binding, verdict.reason),
        tone);
  }
  if (verdict.failure) {
    Words lines = lines_of(lang::render(verdict.failure->where, verdict.failure->message));
    lines.front() = "at " + place_of(verdict.failure->where);
    for (const std::string& line : lines) {
      out.begin(indent + 2).add(line);
    }
  } else if (!story.statement.empty()) {
    out.begin(indent + 2).add("claim: " + story.statement);
  }
  for (std::size_t i = 0; i < std::min(verdict.readings.size(), most_readings); ++i) {
    out.begin(indent + 2).add(i == 0 ? "where: " : "       ");
    out.add(equation(verdict.readings[i]));
  }
  if (verdict.readings.size() > most_readings) {
    out.add(fmt::format(", and {} more", verdict.readings.size() - most_readings));
  }
}

}  // namespace

void print_frame(Lines& out, const Story& story, std::size_t frame, std::size_t indent) {
  const Frame& shown = story.frames[frame];
  out.begin(indent).add(fmt::format("{:>4}. ", frame), Tone::faint);
  out.add(story.timed ? fmt::format("t={:<4} ", shown.clock) : "", Tone::faint);
  out.add(shown.text, shown.event && shown.event->is_fault() ? Tone::doubtful : Tone::plain);
  out.add(shown.choices.empty() ? "" : ", choosing " + joined(shown.choices));
  for (const std::string& send : sends(story, shown)) {
    out.add("; " + send);
  }
  if (shown.failure) {
    out.add("; ").add("fails: " + shown.failure->message, Tone::bad);
  }
  Words changes;
  for (const Change& change : shown.changes) {
    changes.push_back(assignment(story, shown, change));
  }
  if (!changes.empty()) {
    out.add("   ").add(fmt::format("[{}]", joined(changes)), Tone::strong);
  }
  if (frame == 0) {
    print_variables(out, story, shown, indent + margin(story) + 2);
  }
}

void print_state(Lines& out, const Story& story, std::size_t indent) {
  print_variables(out, story, story.frames.back(), indent);
  print_situation(out, story, indent);
}

void print_story(Lines& out, const Story& story, std::size_t indent) {
  const std::size_t length = story.frames.size() - 1;
  out.begin(indent).add(fmt::format("{} on {}", story.witness ? "Witness" : "Run", story.instance), Tone::strong);
  out.add(story.shortest ? "" : " (from a reduced search; --no-reduce may find a shorter one)", Tone::faint);
  for (std::size_t frame = 0; frame <= length; ++frame) {
    story.stage->world.check_limits();
    print_frame(out, story, frame, indent);
    if (story.loop == frame) {
      out.begin(indent + 2).add(frame == length ? "-- the run stays here for ever --" : "-- loop --", Tone::doubtful);
    }
  }
  if (story.loop && *story.loop < length) {
    out.begin(indent + 2).add(fmt::format("-- back to step {}, for ever --", *story.loop + 1), Tone::doubtful);
  }
  Lines trial;
  print_situation(trial, story, 0);
  if (!trial.text().empty()) {
    out.begin(indent).add("In the last state", Tone::strong);
    print_situation(out, story, indent + 2);
  }
  print_ending(out, story, indent);
}

void print_run(Lines& out, const verify::Evidence& evidence, std::size_t indent) {
  const auto name_only = [&](const char* why) {
    out.begin(indent).add(fmt::format("Run on {}: {}", outline(evidence), why), Tone::doubtful);
  };
  try {
    Lines longer = out;
    print_story(longer, tell(evidence.trace, evidence.confirmation), indent);
    out = std::move(longer);
  } catch (const search::Stopped& limit) {
    name_only(limit.what());
  } catch (const std::bad_alloc&) {
    name_only(search::no_more_memory);
  }
}

std::string outline(const verify::Evidence& evidence) {
  const verify::Trace& trace = evidence.trace;
  return fmt::format("{}, in {}{}", instance::describe(trace.stage->machine.instance()),
                     counted(trace.steps.size(), "step"),
                     trace.loop && *trace.loop < trace.steps.size() ? " with a loop" : "");
}

}  // namespace riffle::report
