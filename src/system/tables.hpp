// A World as Rules: the same steps, cut into pieces that each read a few fields and so can be remembered.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "system/action.hpp"
#include "system/fields.hpp"
#include "system/grading.hpp"
#include "system/interner.hpp"
#include "system/rules.hpp"

namespace riffle::system {

class Tables final : public Rules {
 public:
  Tables(const World& world, Watch watch);

  [[nodiscard]] const Signature& signature() const override { return signature_; }
  void resolve(Rule rule, const Values& values, std::vector<Effect>& effects) override;

  std::span<const Hint> hints() override;
  [[nodiscard]] bool graded() const override { return grading_.holds(); }

  // A search must get its initial states from here.
  Values initial(const State& state);

  [[nodiscard]] Fields& fields() { return fields_; }
  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] const World& world() const { return fields_.world(); }

  // A label's number is `label >> label_shift`. Number 0 is an action of no node that sends nothing.
  [[nodiscard]] std::uint32_t action_count() const { return actions_.size(); }
  [[nodiscard]] const Action& action(std::uint32_t number) const { return actions_[number].key; }
  [[nodiscard]] const Action& action_of(Label label) const { return action(label >> label_shift); }

  // Whether a step that some state could take has passed this point of the model.
  [[nodiscard]] bool reached(lang::PointId point) const { return reached_[point]; }

 private:
  static constexpr std::uint32_t unthrottled = ~std::uint32_t{0};

  // What a rule does.
  struct Link {
    enum class Kind : std::uint8_t {
      none,
      deliver,     // `at` a channel
      push,        // `message` into the channel `at`, then `next`
      act,         // the unprompted steps of node `at` that have this `laziness` and `throttle`; cut if `flag`
      backlog,     // of node `at`: `position` is the channel to measure for this `throttle`
      quiet,       // `at` a station: lazy actions follow the last, if no message can be received at any
      tick,        // `at` a station; `flag` says that an earlier one had a step
      timeout,     // `at` a node
      round,       // `at` a node; `flag` says that an earlier one takes part
      misdeliver,  // loss and duplication `at` a channel
      crash,       // `at` a node
    };
    enum class Laziness : std::uint8_t { any, urgent, lazy };

    Kind kind = Kind::none;
    std::uint32_t at = 0;
    bool flag = false;
    Laziness laziness = Laziness::any;
    std::uint32_t throttle = unthrottled;
    std::uint32_t position = 0;
    eval::Value message;
    Rule next;

    [[nodiscard]] auto tied() const {
      return std::tuple(kind, at, flag, laziness, throttle, position, message.bits(), next.id);
    }
    friend bool operator==(const Link& a, const Link& b) { return a.tied() == b.tied(); }
    friend std::size_t hash_value(const Link& link) { return boost::hash_value(link.tied()); }
  };

  // Conditions on the whole network are checked a station at a time: a node and some of the channels into it.
  struct Station {
    NodeId node = 0;
    std::vector<ChannelId> channels;
    bool first = false;  // of its node
    ScopeId scope = 0;
  };

  // One outcome of the interpreter, less what the search has no use for.
  struct Move {
    eval::Value local;
    Rule sends;
    Label label = 0;
    lang::EventName name = 0;
    bool lazy = false;
    std::optional<Fault> crash;
  };
  // The local state, the message, the channel, the kind of event, and which crashes the budgets allow.
  using Question = std::tuple<std::uint64_t, std::uint64_t, ChannelId, EventKind, bool, bool>;

  void add_scopes();
  void add_roots();
  ScopeId add_scope(std::vector<FieldId> fields, NodeId with_node = eval::nobody);
  Rule rule(const Link& link);
  std::vector<Rule> acts(NodeId node, Link::Laziness laziness);
  Label label(const Event& event, const eval::Outcome& outcome = {});

  [[nodiscard]] bool looks_around(NodeId node) const;
  [[nodiscard]] eval::Snapshot surroundings(NodeId node, const Values& values) const;
  std::vector<Move> interpret(const Event& event, const Values& values);
  std::span<const Move> moves(const Event& event, const Values& values, std::vector<Move>& scratch);
  bool has_moves(const Event& event, const Values& values);
  Effect& add_move(const Event& event, const Move& move, const Values& values, std::vector<Effect>& effects);

  void deliver(ChannelId id, const Values& values, std::vector<Effect>& effects);
  void act(const Link& link, const Values& values, std::vector<Effect>& effects);
  void take_all(const Event& event, const Values& values, std::vector<Effect>& effects);
  Rule after_backlog(Link link, const Values& values);
  [[nodiscard]] std::optional<int> oldest_receivable(const Station& station, const Values& values);
  void quiet(Link link, const Values& values, std::vector<Effect>& effects);
  void tick(Link link, const Values& values, std::vector<Effect>& effects);
  void round(Link link, const Values& values, std::vector<Effect>& effects);
  void misdeliver(ChannelId id, const Values& values, std::vector<Effect>& effects);
  void crash(NodeId node, const Values& values, std::vector<Effect>& effects);

  Fields fields_;
  Grading grading_;
  const Environment& environment_;
  Signature signature_;
  std::vector<Hint> hints_;
  std::vector<std::uint32_t> hinted_;  // for each root, the local states that its hint covers
  std::vector<Station> stations_;
  std::vector<ScopeId> node_scopes_;
  std::vector<ScopeId> queue_scopes_;     // a channel alone, with the budgets if there are faults
  std::vector<ScopeId> delivery_scopes_;  // a channel and its receiver
  Interner<Link> links_;
  Interner<Action> actions_;
  std::vector<Interner<Question, std::vector<Move>>> answers_;  // for each node
  std::vector<std::atomic<bool>> reached_;
};

}  // namespace riffle::system
