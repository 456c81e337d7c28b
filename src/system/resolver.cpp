#include "system/resolver.hpp"

#include <algorithm>

namespace riffle::system {

using eval::Machine;

Resolver::Resolver(Fields& fields, Links& links, Labels& labels, ProgressMeasure& progress_measure, Coverage& coverage)
    : fields_(fields),
      links_(links),
      labels_(labels),
      coverage_(coverage),
      environment_(fields.reference().environment()),
      moves_(fields, links, labels),
      step_counter_(fields, progress_measure) {}

Change Resolver::change_queue(ChannelId id, const Values& values, const auto& change) {
  queue_ = fields_.queue(id, values);
  change(queue_);
  return fields_.set(id, queue_);
}

void Resolver::add_move(const Event& event, const Move& move, const Values& values, std::vector<Effect>& effects) {
  const Action& action = labels_.action(move.label >> label_shift);
  coverage_.add(action.points);
  Effect& effect = effects.emplace_back(Effect{.next = move.sends, .label = move.label});
  if ((move.label & label_failed) != 0) {
    return;
  }
  const std::uint32_t before = values[Fields::of_node(event.node)];
  const Change change = step_counter_.step(
      event, action, before,
      reference().after(fields_.node(event.node, values), {.local = move.local, .lazy = move.lazy}, move.crash));
  effect.changes.push_back(change);
  effect.label |= fields_.look_different(event.node, before, change.value) ? label_watched : 0;
  if (move.crash) {
    effect.changes.push_back(fields_.set(spend(fields_.budgets(values), *move.crash)));
  }
}

void Resolver::take_all(const Event& event, const Values& values, std::vector<Effect>& effects) {
  for (const Move& move : moves_.of(event, values)) {
    add_move(event, move, values, effects);
  }
}

void Resolver::deliver(ChannelId id, const Values& values, std::vector<Effect>& effects) {
  const Channel& channel = reference().channels()[id];
  const Queue& queue = fields_.queue(id, values);
  const bool crashed = Machine::crashed(fields_.node(channel.to, values).local);
  for (std::uint32_t position = 0; position < queue.size(); ++position) {
    if (!may_come_next(queue, position, channel.order)) {
      continue;
    }
    const std::size_t known = effects.size();
    if (crashed) {
      effects.push_back({.label = moves_.label({EventKind::discard, channel.to, id})});
    } else {
      take_all({EventKind::receive, channel.to, id, position, queue[position].message}, values, effects);
    }
    if (effects.size() > known) {
      const Change change = change_queue(id, values, [&](Queue& rest) {
        crashed ? lose(rest, position) : system::deliver(rest, position, channel.order);
      });
      for (Effect& effect : std::span(effects).subspan(known)) {
        effect.changes.push_back(change);
      }
    }
  }
}

void Resolver::act(const Link& link, const Values& values, std::vector<Effect>& effects) {
  const NodeState& node = fields_.node(link.at, values);
  if (node.restarting && link.throttle == Link::unthrottled && link.laziness != Link::Laziness::lazy) {
    take_all({EventKind::restart, link.at}, values, effects);
  }
  take_own({EventKind::unprompted, link.at}, link, values, effects);
  if (reference().times_out_freely(link.at)) {
    take_own({EventKind::timeout, link.at}, link, values, effects);
  }
}

void Resolver::take_own(const Event& event, const Link& link, const Values& values, std::vector<Effect>& effects) {
  const NodeState& node = fields_.node(link.at, values);
  const std::vector<Throttle>& throttles = environment_.throttles;
  for (const Move& move : moves_.of(event, values)) {
    const auto throttle = std::ranges::find(throttles, move.name, &Throttle::action);
    if ((throttle == throttles.end() ? Link::unthrottled : throttle - throttles.begin()) != link.throttle ||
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

Rule Resolver::after_backlog(Link link, const Values& values) {
  const std::vector<Channel>& channels = reference().channels();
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
  return links_.rule(link);
}

std::optional<int> Resolver::oldest_receivable(const Station& station, const Values& values) {
  const bool crashed = Machine::crashed(fields_.node(station.node, values).local);
  std::optional<int> oldest;
  for (const ChannelId id : station.channels) {
    const Queue& queue = fields_.queue(id, values);
    for (std::uint32_t position = 0; position < queue.size(); ++position) {
      if (may_come_next(queue, position, reference().channels()[id].order) &&
          (crashed || has_moves({EventKind::receive, station.node, id, position, queue[position].message}, values))) {
        oldest = std::max(oldest.value_or(0), queue[position].age);
      }
    }
  }
  return oldest;
}

void Resolver::quiet(Link link, const Values& values, std::vector<Effect>& effects) {
  if (oldest_receivable(links_.stations()[link.at], values)) {
    return;
  }
  if (++link.at < links_.stations().size()) {
    effects.push_back({.next = links_.rule(link)});
    return;
  }
  for (NodeId node = 0; node < reference().size(); ++node) {
    for (const Rule first : links_.acts(node, Link::Laziness::lazy)) {
      effects.push_back({.next = first});
    }
  }
}

// Ages and rests have no bearing on what a later station asks, so each station can apply its part of the tick at once.
void Resolver::tick(Link link, const Values& values, std::vector<Effect>& effects) {
  const Station& station = links_.stations()[link.at];
  const std::optional<int> oldest = oldest_receivable(station, values);
  if (oldest >= environment_.delay) {
    return;
  }
  link.flag |= oldest.has_value();
  Effect effect;
  if (station.first) {
    NodeState node = fields_.node(station.node, values);
    const std::span<const Move> own = moves_.of({EventKind::unprompted, station.node}, values);
    if (!std::ranges::all_of(own, &Move::lazy)) {
      return;
    }
    link.flag |= !own.empty() || times_out(station.node, values) ||
                 (node.restarting && has_moves({EventKind::restart, station.node}, values));
    node.rest = std::max(node.rest - 1, 0);
    effect.changes.push_back(fields_.set(station.node, node));
  }
  for (const ChannelId id : station.channels) {
    effect.changes.push_back(change_queue(id, values, [&](Queue& queue) { age(queue, environment_.delay); }));
  }
  pass_on(link, links_.stations().size(), EventKind::tick, std::move(effect), effects);
}

void Resolver::round(Link link, const Values& values, std::vector<Effect>& effects) {
  NodeState node = fields_.node(link.at, values);
  Effect effect;
  if (const auto due = reference().machine().begin_round(link.at, node.local, moves_.surroundings(link.at, values))) {
    link.flag |= *due != node.local;
    node.local = *due;
    effect.changes.push_back(fields_.set(link.at, node));
  }
  pass_on(link, reference().size(), EventKind::round, std::move(effect), effects);
}

// A step of the whole network goes from place to place, and exists only if one of them has raised the flag.
void Resolver::pass_on(Link link, std::size_t places, EventKind kind, Effect effect, std::vector<Effect>& effects) {
  if (++link.at < places) {
    effect.next = links_.rule(link);
  } else if (link.flag) {
    effect.label = moves_.label({kind});
  } else {
    return;
  }
  effects.push_back(std::move(effect));
}

void Resolver::misdeliver(ChannelId id, const Values& values, std::vector<Effect>& effects) {
  const Queue& queue = fields_.queue(id, values);
  const Budgets& budgets = fields_.budgets(values);
  for (std::size_t position = 0; position < queue.size(); ++position) {
    for (const Fault fault : {loss, duplication}) {
      if (budgets[fault] != 0 && is_distinct(queue, position)) {
        const auto change = [&](Queue& changed) { (fault == loss ? lose : duplicate)(changed, position); };
        effects.push_back(
            {.changes = {change_queue(id, values, change), fields_.set(spend(budgets, fault))},
             .label = moves_.label({fault == loss ? EventKind::loss : EventKind::duplication, eval::nobody, id})});
      }
    }
  }
}

void Resolver::crash(NodeId node, const Values& values, std::vector<Effect>& effects) {
  const eval::Value local = fields_.node(node, values).local;
  for (const Fault fault : {crash_stop, crash_restart}) {
    if (reference().budgets_for(node, fields_.budgets(values))[fault] != 0 && !Machine::crashed(local)) {
      const Event event{.kind = EventKind::crash, .node = node, .crash = fault};
      add_move(event, {.local = local, .label = moves_.label(event), .crash = fault}, values, effects);
    }
  }
}

void Resolver::resolve(Rule rule, const Values& values, std::vector<Effect>& effects) {
  reference().check_limits();  // one step may take the interpreter a long time, and a batch has many
  const Link& link = links_[rule];
  switch (link.kind) {
    case Link::Kind::deliver:
      return deliver(link.at, values, effects);
    case Link::Kind::push: {
      const auto change = [&](Queue& queue) { push(queue, link.message, reference().channels()[link.at].order); };
      return effects.push_back({{change_queue(link.at, values, change)}, link.next});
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
