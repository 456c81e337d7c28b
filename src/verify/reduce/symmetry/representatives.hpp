// Renames a state to one that stands for its orbit. One thread owns each Representatives.
//
// Each node gets a signature that no renaming changes: a hash of its state, its channels and the places that mention
// it. Twins are then sorted by it (Bosnacki, Dams and Holenderski, 2002). Ties between nodes that have to do with each
// other are split by colour refinement, and by singling one out, as in nauty but with no backtracking. So an orbit may
// keep more than one state, which costs time and is as sound. Signatures are sums, so a step updates those of its
// source.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "system/fields.hpp"
#include "verify/reduce/draft_state.hpp"
#include "verify/reduce/symmetry/group.hpp"

namespace riffle::verify {

class Representatives {
 public:
  Representatives(system::Fields& fields, const SymmetryGroup& group);

  // Must be told of each new base.
  void set_base(const DraftState& state);
  // Returns whether it renamed anything.
  bool rename(DraftState& state);
  [[nodiscard]] const Renaming& renaming() const { return renaming_; }  // the last one

  // For each node of the base, the first twin that some symmetry of that very state takes it to. Empty if none is
  // found.
  std::span<const eval::NodeId> first_twins(const DraftState& state);

  // A hash of the state's content, which is the same on every run.
  std::uint64_t digest(const DraftState& state);

 private:
  // What a field's value adds to the signature of a node that can move.
  struct Share {
    std::uint64_t hash = 0;
    eval::NodeId node = 0;
  };
  // What it says of two of them.
  struct Link {
    std::uint64_t hash = 0;
    eval::NodeId a = 0;
    eval::NodeId b = 0;
  };
  struct Entry {
    std::uint32_t first_share = 0;
    std::uint32_t last_share = 0;
    std::uint32_t first_link = 0;
    std::uint32_t last_link = 0;
    std::uint32_t root = 0;  // in `images_`; 0 until the entry is made
    std::uint32_t digest = 0;
    std::uint64_t nodes = 0;  // a bit for each share
  };

  const Entry& entry(system::Change field);
  [[gnu::noinline]] const Entry& learn(system::Change field);
  void sign(const Entry& found, std::int64_t times);
  std::size_t sort_twins();
  bool refine(const DraftState& state);
  bool single_out();
  void keep_places();
  void choose_renaming(const DraftState& state);
  system::Change image(system::Change field, const Entry& found);
  [[gnu::noinline]] system::Change make_image(system::Change field);

  system::Fields& fields_;
  const system::ReferenceSystem& reference_;
  const SymmetryGroup& group_;
  std::vector<Renaming> inverses_;         // of the group's others
  std::vector<std::uint32_t> ranks_;       // of each node in its orbit
  std::vector<std::uint32_t> sizes_;       // of each node's orbit
  std::vector<eval::NodeId> movable_;      // those in an orbit of two or more
  std::vector<std::vector<Entry>> known_;  // for each field and value
  std::vector<Share> shares_;
  std::vector<Link> links_;
  // A trie for each entry, on the new names of the nodes in its shares. An inner node holds the place of its first
  // child, and a leaf the field and the value that result. Until then its value is 0, and so a leaf's is one too large.
  std::vector<system::Change> images_{{}};

  std::vector<Entry> entries_;                               // of the state at hand, for each field
  std::vector<std::pair<system::FieldId, Entry>> replaced_;  // those of the base that it differs in
  std::vector<std::uint64_t> base_signatures_;
  std::int64_t base_links_ = 0;
  std::int64_t link_count_ = 0;
  std::vector<system::Change> moves_;
  std::vector<eval::NodeId> displaced_;
  std::vector<eval::NodeId> first_twins_;
  std::vector<std::uint64_t> signatures_;
  std::vector<std::uint64_t> scratch_;
  std::vector<eval::NodeId> sorted_;  // for each place, the node that sorting puts there
  Renaming renaming_;
};

}  // namespace riffle::verify
