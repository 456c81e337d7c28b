// Takes, in one state, all deliveries that are eager. One thread owns each EagerDeliveries.
//
// Confluence's answers are kept in tables on the numbers of fields, so a delivery costs a few loads. Only the channels
// that a step has touched are looked at, and always the first of them next, so that the result is the same on every
// run.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "verify/reduce/confluence/confluence.hpp"
#include "verify/reduce/draft_state.hpp"

namespace riffle::verify {

class EagerDeliveries {
 public:
  // The coverage gains the points of the steps taken.
  EagerDeliveries(system::Fields& fields, Confluence& confluence, system::Coverage& coverage);

  // The state differs in the `fresh` fields from one that has been through here. Returns whether it took any. The log
  // gains those that are steps of the system.
  bool take(DraftState& state, std::span<const system::FieldId> fresh, std::vector<NodeSteps::Message>* log);

 private:
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};

  // A message that may come next from a queue.
  struct Offer {
    NodeSteps::Trigger trigger = 0;
    std::uint32_t position = 0;
    std::uint32_t rest = unknown;  // the queue without it
    bool is_last = false;
  };
  struct Send {
    NodeSteps::Message message;
    std::vector<std::uint32_t> results;  // for each queue
  };
  struct Move {
    std::uint32_t local = 0;
    bool removes = false;
    std::vector<Send*> sends;
    std::vector<lang::PointId> points;  // until it has been taken once
  };

  std::uint32_t offers(system::Change queue);
  std::uint32_t answer(eval::NodeId node, std::uint32_t local, NodeSteps::Trigger trigger);
  [[gnu::noinline]] std::uint32_t list_offers(system::Change queue);
  [[gnu::noinline]] std::uint32_t ask(eval::NodeId node, std::uint32_t local, NodeSteps::Trigger trigger);
  void touch(system::FieldId field) { touched_[field / 64] |= std::uint64_t{1} << (field % 64); }
  void touch_node(DraftState& state, eval::NodeId node);
  bool send(DraftState& state, Send& sent);
  bool take_from(DraftState& state, system::FieldId field, std::vector<NodeSteps::Message>* log);

  system::Fields& fields_;
  const system::ReferenceSystem& reference_;
  Confluence& confluence_;
  system::Coverage& coverage_;
  std::vector<eval::NodeId> receivers_;  // for each field: nobody unless it is an open node, or a channel into one

  std::vector<std::vector<std::uint32_t>> first_offers_;  // for each channel's field and queue
  std::vector<Offer> offers_;
  std::vector<std::vector<std::vector<std::uint32_t>>> answers_;  // by node, local state and trigger: into `moves_`
  std::vector<Move> moves_{{}};                                   // the first is none
  std::map<NodeSteps::Message, Send> sends_;

  std::vector<std::uint64_t> touched_;
  unsigned sending_left_ = 0;
};

}  // namespace riffle::verify
