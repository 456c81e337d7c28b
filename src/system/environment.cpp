#include "system/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "instance/scanner.hpp"
#include "lang/text.hpp"

namespace riffle::system {
namespace {

constexpr const char* write_ahead = "write_ahead";
constexpr const char* overtaking = "overtaking";
constexpr int largest_number = 1000;

struct Word {
  std::string name;
  std::optional<int> number;
  std::set<std::string> roles;
};

// Splits "a, b=2, c 3" into names, each with the number that follows it, and the roles of "of A or B".
std::vector<Word> words(const lang::Setting& setting) {
  std::vector<Word> result;
  bool role_follows = false;
  for (const std::string& token : instance::words_of(setting, ",=")) {
    if (std::exchange(role_follows, false)) {
      result.back().roles.insert(token);
      continue;
    }
    role_follows = setting.key == "network" && !result.empty() && token == (result.back().roles.empty() ? "of" : "or");
    if (role_follows) {
      continue;
    }
    if (token[0] != '-' && (token[0] < '0' || token[0] > '9')) {
      if (std::ranges::contains(result, token, &Word::name)) {
        throw lang::Error(setting.where, fmt::format("'{}' is given twice", token), "keep one of them");
      }
      result.push_back({token, {}});
      continue;
    }
    const int number = lang::to_integer(token).value_or(-1);
    if (number < 0 || number > largest_number) {
      throw lang::Error(setting.where, fmt::format("'{}' is not a whole number from 0 to {}", token, largest_number));
    }
    if (result.empty() || result.back().number) {
      throw lang::Error(setting.where, fmt::format("the number {} in '{}' follows no name", token, setting.value));
    }
    result.back().number = number;
  }
  if (result.empty() || role_follows) {
    throw lang::Error(setting.where, fmt::format("'{}' needs a value", setting.key));
  }
  return result;
}

void require_victims(const lang::Program& program, const Word& word, const lang::Location& where) {
  std::vector<std::string> known;
  std::ranges::transform(program.roles, std::back_inserter(known), &lang::Role::name);
  for (const std::string& role : word.roles) {
    if (word.name != fault_names[crash_stop] && word.name != fault_names[crash_restart]) {
      throw lang::Error(where, fmt::format("'{}' is not for a role", word.name), "only crashes and restarts are");
    }
    if (!std::ranges::contains(known, role)) {
      throw lang::Error(where, fmt::format("no process is called '{}'", role), lang::suggest(role, known));
    }
  }
}

void set_network(const lang::Program& program, Environment& environment, const lang::Setting& setting) {
  std::optional<Order> order;
  for (const Word& word : words(setting)) {
    const auto& [name, number, roles] = word;
    require_victims(program, word, setting.where);
    const auto* as_order = std::ranges::find(orders, name, &OrderTraits::name);
    const auto as_fault = std::ranges::find(fault_names, name) - fault_names.begin();
    if (as_order != orders.end()) {
      if (order || number) {
        throw lang::Error(setting.where, "a network has one order of delivery, without a number");
      }
      order = as_order->key;
    } else if (as_fault < std::ssize(fault_names)) {
      if (as_fault >= crash_stop && !number) {
        throw lang::Error(setting.where, fmt::format("'{}' needs a budget", name), fmt::format("write {}=1", name));
      }
      environment.budgets.at(as_fault) = number.value_or(unlimited);
      environment.victims.at(as_fault) = roles;
    } else if (name == overtaking && !number) {
      environment.overtaking = true;
    } else if (name == write_ahead && !number) {
      environment.write_ahead = true;
    } else {
      throw lang::Error(
          setting.where, fmt::format("no network or fault is called '{}'", name),
          fmt::format("choose from {}, {}, {}, {}", fmt::join(orders | std::views::transform(&OrderTraits::name), ", "),
                      fmt::join(fault_names, ", "), write_ahead, overtaking));
    }
  }
  environment.order = order.value_or(environment.order);
  if (!consumes(environment.order) && environment.budgets[duplication] != 0) {
    throw lang::Error(setting.where, "a persistent network already delivers a message any number of times",
                      "leave out 'duplication', or write 'duplication=0' if the model's network has it");
  }
}

void set_timing(Environment& environment, const lang::Setting& setting) {
  const std::vector<Word> given = words(setting);
  const auto number_of = [&](const char* name) {
    const auto word = std::ranges::find(given, name, &Word::name);
    return word == given.end() ? std::nullopt : word->number;
  };
  const bool single = given.size() == 1 && !given[0].number;
  environment.instant = single && given[0].name == "instant";
  environment.clocked = number_of("delay") && given.size() == (number_of("gap") ? 2U : 1U);
  environment.delay = number_of("delay").value_or(0);
  environment.gap = number_of("gap").value_or(0);
  if (!environment.instant && !environment.clocked && !(single && given[0].name == "async")) {
    throw lang::Error(setting.where, fmt::format("'{}' is not a timing", setting.value),
                      "write async, instant, or delay=D,gap=H");
  }
}

void set_timeouts(Environment& environment, const lang::Setting& setting) {
  if (setting.value != "perfect" && setting.value != "any") {
    throw lang::Error(setting.where, fmt::format("'{}' does not say when timeouts fire", setting.value),
                      "write any or perfect");
  }
  environment.perfect_timeouts = setting.value == "perfect";
}

Throttle throttle(const lang::Program& program, const lang::Setting& setting) {
  const std::vector<Word> given = words(setting);
  const std::optional<int> backlog = given[0].number;
  if (given.size() != 1 || !backlog) {
    throw lang::Error(setting.where, "a throttle is an action and a number", "write: throttle heartbeat 2");
  }
  const auto name = std::ranges::find(program.event_names, given[0].name);
  if (name == program.event_names.end()) {
    throw lang::Error(setting.where, fmt::format("no action is called '{}'", given[0].name),
                      lang::suggest(given[0].name, program.event_names));
  }
  return {static_cast<lang::EventName>(name - program.event_names.begin()), static_cast<std::size_t>(*backlog)};
}

void require_consuming_network(const Environment& environment) {
  if (!consumes(environment.order) && (environment.clocked || environment.instant)) {
    throw lang::Error("time has no meaning on a persistent network, where a message never stops arriving",
                      "use 'unordered,duplication=K', or leave out the timing and the time bounds");
  }
}

}  // namespace

Environment make_environment(const lang::Program& program, const std::vector<lang::Setting>& settings) {
  Environment environment;
  if (program.network) {
    set_network(program, environment, *program.network);
  }
  for (const lang::Setting& setting : settings) {
    if (setting.key == "network") {
      set_network(program, environment, setting);
    } else if (setting.key == "timing") {
      set_timing(environment, setting);
    } else if (setting.key == "timeouts") {
      set_timeouts(environment, setting);
    } else if (setting.key == "throttle") {
      const Throttle added = throttle(program, setting);
      std::erase_if(environment.throttles, [&](const Throttle& old) { return old.action == added.action; });
      environment.throttles.push_back(added);
    }
  }
  environment.perfect_timeouts &= std::ranges::any_of(program.roles, &lang::Role::has_timeout);
  require_consuming_network(environment);
  return environment;
}

Environment with_clock(Environment environment) {
  if (!environment.clocked) {
    environment.clocked = true;
    environment.delay = environment.instant ? 0 : 1;
  }
  require_consuming_network(environment);
  return environment;
}

bool tells_messages_apart(const lang::Program& program, const Environment& environment) {
  return environment.is_fair_to_messages() &&
         (environment.order != Order::fifo || std::ranges::any_of(program.messages, &lang::MessageKind::anonymous)) &&
         std::ranges::contains(program.claims, lang::ClaimKind::ltl, &lang::Claim::kind);
}

std::string describe_network(const Environment& environment) {
  std::string text = traits_of(environment.order).name;
  for (std::size_t fault = 0; fault < fault_names.size(); ++fault) {
    if (const int budget = environment.budgets.at(fault); budget != 0) {
      text += fmt::format(",{}{}", fault_names.at(fault), budget == unlimited ? "" : fmt::format("={}", budget));
      const std::set<std::string>& victims = environment.victims.at(fault);
      text += fmt::format("{}{}", victims.empty() ? "" : " of ", fmt::join(victims, " or "));
    }
  }
  return environment.write_ahead && environment.crashes() ? fmt::format("{},{}", text, write_ahead) : text;
}

std::string describe_timing(const Environment& environment) {
  if (environment.instant) {
    return "instant";
  }
  return environment.clocked ? fmt::format("delay={},gap={}", environment.delay, environment.gap) : "async";
}

}  // namespace riffle::system
