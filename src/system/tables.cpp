#include "system/tables.hpp"

#include <algorithm>

namespace riffle::system {
namespace {

using eval::Machine;
using eval::Trigger;

Trigger trigger_of(const World& world, const Event& event) {
  switch (event.kind) {
    case EventKind::receive:
      return {Trigger::Kind::receive, world.channels()[event.channel].from, event.message};
    case EventKind::timeout:
      return {Trigger::Kind::timeout};
    case EventKind::restart:
      return {Trigger::Kind::restart};
    default:
      return {Trigger::Kind::unprompted};
  }
}

}  // namespace

Tables::Tables(const World& world, Watch watch)
    : fields_(world, std::move(watch)),
      grading_(world),
      environment_(world.environment()),
      answers_(world.size()),
      reached_(world.machine().program().points.size()) {
  links_.intern({});
  actions_.intern({});
  signature_.fields = fields_.size();
  add_scopes();
  add_roots();
}

Values Tables::initial(const State& state) {
  world().check_limits();
  Values values = fields_.encode(state);
  grading_.add_start(state, values);
  return values;
}

// Most local states have no unprompted step. Each would be asked that anyway, when a state with it is explored.
std::span<const Hint> Tables::hints() {
  hints_.resize(signature_.roots.size());
  hinted_.resize(hints_.size());
  Values values(fields_.size());
  for (std::size_t root = 0; root < hints_.size(); ++root) {
    const Link& link = links_[signature_.roots[root].rule.id].key;
    if (link.kind != Link::Kind::act || looks_around(link.at)) {
      continue;
    }
    Hint& hint = hints_[root];
    hint.field = Fields::of_node(link.at);
    for (const std::uint32_t known = fields_.local_count(link.at); hinted_[root] < known; ++hinted_[root]) {
      world().check_limits();
      values[hint.field] = hinted_[root];
      if (!hint.ever || (values[hint.field] & ~hint.bits) != 0) {
        if (fields_.node(link.at, values).restarting || has_moves({EventKind::unprompted, link.at}, values)) {
          hint = {hint.field, true, hint.at_zero || values[hint.field] == 0, hint.bits | values[hint.field]};
        }
      }
    }
  }
  return hints_;
}

bool Tables::looks_around(NodeId node) const {
  return world().machine().role(node).reads_inbox || world().machine().role(node).reads_others;
}

// With a node come all the fields that its steps may depend on.
ScopeId Tables::add_scope(std::vector<FieldId> fields, NodeId with_node) {
  if (with_node != eval::nobody) {
    const lang::Role& role = world().machine().role(with_node);
    for (NodeId node = 0; node < world().size(); ++node) {
      if (node == with_node || role.reads_others) {
        fields.push_back(Fields::of_node(node));
      }
    }
    for (ChannelId id = world().first_channel_into(with_node); id < world().first_channel_into(with_node + 1); ++id) {
      if (role.reads_inbox) {
        fields.push_back(fields_.of_channel(id));
      }
    }
  }
  if (environment_.faulty()) {
    fields.push_back(fields_.of_budgets());
  }
  signature_.scopes.push_back(std::move(fields));
  return static_cast<ScopeId>(signature_.scopes.size() - 1);
}

void Tables::add_scopes() {
  for (NodeId node = 0; node < world().size(); ++node) {
    node_scopes_.push_back(add_scope({}, node));
    // A node's own channels are mostly unused, so they share a station with its first neighbour's.
    const std::size_t first = stations_.size();
    stations_.push_back({.node = node, .first = true});
    for (ChannelId id = world().first_channel_into(node); id < world().first_channel_into(node + 1); ++id) {
      queue_scopes_.push_back(add_scope({fields_.of_channel(id)}));
      delivery_scopes_.push_back(add_scope({fields_.of_channel(id)}, node));
      const NodeId from = world().channels()[id].from;
      if (from == node || from == eval::nobody || id == world().first_channel_into(node)) {
        stations_[first].channels.push_back(id);
      } else {
        stations_.push_back({node, {id}});
      }
    }
  }
  if (environment_.clocked || environment_.instant) {
    for (Station& station : stations_) {
      std::vector<FieldId> read;
      read.reserve(station.channels.size());
      for (const ChannelId id : station.channels) {
        read.push_back(fields_.of_channel(id));
      }
      station.scope = add_scope(std::move(read), station.node);
    }
  }
}

void Tables::add_roots() {
  using Kind = Link::Kind;
  std::vector<Root>& roots = signature_.roots;
  bool rounds = false;
  for (NodeId node = 0; node < world().size(); ++node) {
    for (const Rule first : acts(node, environment_.instant ? Link::Laziness::urgent : Link::Laziness::any)) {
      roots.push_back({first});
    }
    for (ChannelId id = world().first_channel_into(node); id < world().first_channel_into(node + 1); ++id) {
      roots.push_back({rule({Kind::deliver, id}), fields_.of_channel(id)});
      if (environment_.budgets[loss] != 0 || environment_.budgets[duplication] != 0) {
        roots.push_back({rule({Kind::misdeliver, id}), fields_.of_channel(id)});
      }
    }
    if (environment_.crashes()) {
      roots.push_back({rule({Kind::crash, node})});
    }
    if (world().machine().role(node).has_timeout) {
      roots.push_back({rule({Kind::timeout, node}), no_field, true});
    }
    rounds |= world().machine().role(node).has_round;
  }
  if (environment_.instant) {
    roots.push_back({rule({Kind::quiet})});
  }
  if (environment_.clocked) {
    roots.push_back({rule({Kind::tick})});
  }
  if (rounds) {
    roots.push_back({rule({Kind::round}), no_field, true});
  }
}

Rule Tables::rule(const Link& link) {
  const std::uint32_t id = links_.intern(link);
  switch (link.kind) {
    case Link::Kind::deliver:
      return {id, delivery_scopes_[link.at]};
    case Link::Kind::push:
    case Link::Kind::misdeliver:
      return {id, queue_scopes_[link.at]};
    case Link::Kind::backlog:
      return {id, queue_scopes_[link.position]};
    case Link::Kind::quiet:
    case Link::Kind::tick:
      return {id, stations_[link.at].scope};
    default:
      return {id, node_scopes_[link.at]};
  }
}

// The first rules of a node's unprompted steps: one for each throttled action, and one for the rest.
std::vector<Rule> Tables::acts(NodeId node, Link::Laziness laziness) {
  std::vector<Rule> rules{rule({.kind = Link::Kind::act, .at = node, .laziness = laziness})};
  for (std::uint32_t throttle = 0; throttle < environment_.throttles.size(); ++throttle) {
    rules.push_back(rule({.kind = Link::Kind::backlog, .at = node, .laziness = laziness, .throttle = throttle}));
  }
  return rules;
}

Label Tables::label(const Event& event, const eval::Outcome& outcome) {
  const bool watched = event.kind == EventKind::round || (fields_.watch().channels && event.kind != EventKind::tick);
  return (actions_.intern({event, outcome}) << label_shift) | (event.is_fault() ? label_optional : 0) |
         (watched ? label_watched : 0) | (outcome.failure ? label_cut | label_failed : 0);
}

eval::Snapshot Tables::surroundings(NodeId node, const Values& values) const {
  const lang::Role& role = world().machine().role(node);
  eval::Snapshot around;
  if (role.reads_others) {
    around.locals.resize(world().size());
    for (NodeId other = 0; other < world().size(); ++other) {
      around.locals[other] = fields_.node(other, values).local;
    }
  }
  if (role.reads_inbox) {
    fields_.add_parcels(around, world().first_channel_into(node), world().first_channel_into(node + 1), values);
  }
  return around;
}

std::vector<Tables::Move> Tables::interpret(const Event& event, const Values& values) {
  thread_local std::vector<eval::Outcome> outcomes;
  outcomes.clear();
  world().machine().step(event.node, fields_.node(event.node, values).local, trigger_of(world(), event),
                         surroundings(event.node, values), outcomes);
  std::vector<Move> result;
  const auto add = [&](Event cut_short, const eval::Outcome& outcome, std::optional<Fault> crash) {
    cut_short.crash = crash;
    Rule sends;
    for (auto sent = outcome.sends.rbegin(); !outcome.failure && sent != outcome.sends.rend(); ++sent) {
      sends =
          rule({.kind = Link::Kind::push, .at = world().channel_of(*sent), .message = sent->message, .next = sends});
    }
    result.push_back({outcome.local, sends, label(cut_short, outcome), outcome.name, outcome.lazy, crash});
  };
  for (eval::Outcome& outcome : outcomes) {
    add(event, outcome, {});
    for (Interruption& interruption : interruptions(outcome, fields_.budgets(values))) {
      outcome.sends = std::move(interruption.sends);
      add(event, outcome, interruption.crash);
    }
  }
  return result;
}

// The search remembers rules, but many of its keys put the same question to the interpreter: they differ in the rest of
// the channel, or in the clock. Where a node looks around, the questions differ too, and are not worth keeping twice.
std::span<const Tables::Move> Tables::moves(const Event& event, const Values& values, std::vector<Move>& scratch) {
  if (looks_around(event.node)) {
    return scratch = interpret(event, values);
  }
  const Budgets& budgets = fields_.budgets(values);
  const Question question{fields_.node(event.node, values).local.bits(),
                          event.message.bits(),
                          event.channel,
                          event.kind,
                          budgets[crash_stop] != 0,
                          budgets[crash_restart] != 0};
  auto& answers = answers_[event.node];
  return answers[answers.intern(question, [&] { return interpret(event, values); })].payload;
}

bool Tables::has_moves(const Event& event, const Values& values) {
  std::vector<Move> scratch;
  return !moves(event, values, scratch).empty();
}

Effect& Tables::add_move(const Event& event, const Move& move, const Values& values, std::vector<Effect>& effects) {
  for (const lang::PointId point : action_of(move.label).points) {
    if (!reached_[point].load(std::memory_order_relaxed)) {
      reached_[point] = true;
    }
  }
  Effect& effect = effects.emplace_back(Effect{.next = move.sends, .label = move.label});
  if ((move.label & label_failed) != 0) {
    return effect;
  }
  const NodeState after =
      world().after(fields_.node(event.node, values), {.local = move.local, .lazy = move.lazy}, move.crash);
  const Change change = fields_.set(event.node, after);
  effect.changes.push_back(change);
  grading_.add_step(event, action_of(move.label), values[change.field], change.value);
  effect.label |= fields_.look_different(event.node, values[change.field], change.value) ? label_watched : 0;
  if (move.crash) {
    effect.changes.push_back(fields_.set(spend(fields_.budgets(values), *move.crash)));
  }
  return effect;
}

void Tables::take_all(const Event& event, const Values& values, std::vector<Effect>& effects) {
  std::vector<Move> scratch;
  for (const Move& move : moves(event, values, scratch)) {
    add_move(event, move, values, effects);
  }
}

void Tables::deliver(ChannelId id, const Values& values, std::vector<Effect>& effects) {
  const Channel& channel = world().channels()[id];
  const Queue& queue = fields_.queue(id, values);
  const bool crashed = Machine::crashed(fields_.node(channel.to, values).local);
  for (std::uint32_t position = 0; position < queue.size(); ++position) {
    if (!may_come_next(queue, position, channel.order)) {
      continue;
    }
    const std::size_t known = effects.size();
    if (crashed) {
      effects.push_back({.label = label({EventKind::discard, channel.to, id})});
    } else {
      take_all({EventKind::receive, channel.to, id, position, queue[position].message}, values, effects);
    }
    if (effects.size() > known) {
      Queue rest = queue;
      crashed ? lose(rest, position) : system::deliver(rest, position, channel.order);
      const Change change = fields_.set(id, rest);
      for (Effect& effect : std::span(effects).subspan(known)) {
        effect.changes.push_back(change);
      }
    }
  }
}

void Tables::act(const Link& link, const Values& values, std::vector<Effect>& effects) {
  const NodeState& node = fields_.node(link.at, values);
  if (node.restarting && link.throttle == unthrottled && link.laziness != Link::Laziness::lazy) {
    take_all({EventKind::restart, link.at}, values, effects);
  }
  const Event event{EventKind::unprompted, link.at};
  const std::vector<Throttle>& throttles = environment_.throttles;
  std::vector<Move> scratch;
  for (const Move& move : moves(event, values, scratch)) {
    const auto throttle = std::ranges::find(throttles, move.name, &Throttle::action);
    if ((throttle == throttles.end() ? unthrottled : throttle - throttles.begin()) != link.throttle ||
        link.laziness == (move.lazy ? Link::Laziness::urgent : Link::Laziness::lazy) || (move.lazy && node.rest > 0)) {
      continue;
    }
    if (!link.flag) {
      add_move(event, move, values, effects);
    } else if (!move.crash) {
      effects.push_back({.label = (move.label & ~label_failed) | label_cut});
    }
  }
}

Rule Tables::after_backlog(Link link, const Values& values) {
  const std::vector<Channel>& channels = world().channels();
  const auto touches = [&](ChannelId id) { return channels[id].from == link.at || channels[id].to == link.at; };
  link.flag = touches(link.position) &&
              fields_.queue(link.position, values).size() > environment_.throttles[link.throttle].backlog;
  for (++link.position; link.position < channels.size() && !touches(link.position);) {
    ++link.position;
  }
  if (link.flag || link.position == channels.size()) {
    link.kind = Link::Kind::act;
    link.position = 0;
  }
  return rule(link);
}

std::optional<int> Tables::oldest_receivable(const Station& station, const Values& values) {
  const bool crashed = Machine::crashed(fields_.node(station.node, values).local);
  std::optional<int> oldest;
  for (const ChannelId id : station.channels) {
    const Queue& queue = fields_.queue(id, values);
    for (std::uint32_t position = 0; position < queue.size(); ++position) {
      if (may_come_next(queue, position, world().channels()[id].order) &&
          (crashed || has_moves({EventKind::receive, station.node, id, position, queue[position].message}, values))) {
        oldest = std::max(oldest.value_or(0), queue[position].age);
      }
    }
  }
  return oldest;
}

void Tables::quiet(Link link, const Values& values, std::vector<Effect>& effects) {
  if (oldest_receivable(stations_[link.at], values)) {
    return;
  }
  if (++link.at < stations_.size()) {
    effects.push_back({.next = rule(link)});
    return;
  }
  for (NodeId node = 0; node < world().size(); ++node) {
    for (const Rule first : acts(node, Link::Laziness::lazy)) {
      effects.push_back({.next = first});
    }
  }
}

// Ages and rests have no bearing on what a later station asks, so each station can apply its part of the tick at once.
void Tables::tick(Link link, const Values& values, std::vector<Effect>& effects) {
  const Station& station = stations_[link.at];
  const std::optional<int> oldest = oldest_receivable(station, values);
  if (oldest >= environment_.delay) {
    return;
  }
  link.flag |= oldest.has_value();
  Effect effect;
  if (station.first) {
    NodeState node = fields_.node(station.node, values);
    std::vector<Move> scratch;
    const std::span<const Move> own = moves({EventKind::unprompted, station.node}, values, scratch);
    if (!std::ranges::all_of(own, &Move::lazy)) {
      return;
    }
    link.flag |= !own.empty() || (node.restarting && has_moves({EventKind::restart, station.node}, values));
    node.rest = std::max(node.rest - 1, 0);
    effect.changes.push_back(fields_.set(station.node, node));
  }
  for (const ChannelId id : station.channels) {
    Queue queue = fields_.queue(id, values);
    age(queue, environment_.delay);
    effect.changes.push_back(fields_.set(id, queue));
  }
  if (++link.at < stations_.size()) {
    effect.next = rule(link);
  } else if (link.flag) {
    effect.label = label({EventKind::tick});
  } else {
    return;
  }
  effects.push_back(std::move(effect));
}

void Tables::round(Link link, const Values& values, std::vector<Effect>& effects) {
  NodeState node = fields_.node(link.at, values);
  Effect effect;
  if (const auto due = world().machine().begin_round(link.at, node.local, surroundings(link.at, values))) {
    link.flag |= *due != node.local;
    node.local = *due;
    effect.changes.push_back(fields_.set(link.at, node));
  }
  if (++link.at < world().size()) {
    effect.next = rule(link);
  } else if (link.flag) {
    effect.label = label({EventKind::round});
  } else {
    return;
  }
  effects.push_back(std::move(effect));
}

void Tables::misdeliver(ChannelId id, const Values& values, std::vector<Effect>& effects) {
  const Queue& queue = fields_.queue(id, values);
  const Budgets& budgets = fields_.budgets(values);
  for (std::size_t position = 0; position < queue.size(); ++position) {
    for (const Fault fault : {loss, duplication}) {
      if (budgets[fault] != 0 && is_distinct(queue, position)) {
        Queue changed = queue;
        (fault == loss ? lose : duplicate)(changed, position);
        effects.push_back(
            {.changes = {fields_.set(id, changed), fields_.set(spend(budgets, fault))},
             .label = label({fault == loss ? EventKind::loss : EventKind::duplication, eval::nobody, id})});
      }
    }
  }
}

void Tables::crash(NodeId node, const Values& values, std::vector<Effect>& effects) {
  const eval::Value local = fields_.node(node, values).local;
  for (const Fault fault : {crash_stop, crash_restart}) {
    if (fields_.budgets(values)[fault] != 0 && !Machine::crashed(local)) {
      const Event event{.kind = EventKind::crash, .node = node, .crash = fault};
      add_move(event, {.local = local, .label = label(event), .crash = fault}, values, effects);
    }
  }
}

void Tables::resolve(Rule rule, const Values& values, std::vector<Effect>& effects) {
  world().check_limits();  // one step may take the interpreter a long time, and a batch has many
  const Link& link = links_[rule.id].key;
  switch (link.kind) {
    case Link::Kind::deliver:
      return deliver(link.at, values, effects);
    case Link::Kind::push: {
      Queue queue = fields_.queue(link.at, values);
      push(queue, link.message, world().channels()[link.at].order);
      return effects.push_back({{fields_.set(link.at, queue)}, link.next});
    }
    case Link::Kind::act:
      return act(link, values, effects);
    case Link::Kind::backlog:
      return effects.push_back({.next = after_backlog(link, values)});
    case Link::Kind::quiet:
      return quiet(link, values, effects);
    case Link::Kind::tick:
      return tick(link, values, effects);
    case Link::Kind::timeout:
      return take_all({EventKind::timeout, link.at}, values, effects);
    case Link::Kind::round:
      return round(link, values, effects);
    case Link::Kind::misdeliver:
      return misdeliver(link.at, values, effects);
    case Link::Kind::crash:
      return crash(link.at, values, effects);
    case Link::Kind::none:
      return;
  }
}

}  // namespace riffle::system
