// What to point out in a run: the nodes at fault, the steps that led there, and a few sentences on how it ends.
#pragma once

#include "report/phrases.hpp"

namespace riffle::report {

// For each frame, whether it happened before what the claim is about, in Lamport's sense. In doubt it did.
std::vector<bool> causal_frames(const Story& story);

bool fails(const Story& story);
bool has_cycle(const Story& story);  // a loop with steps in it

std::string headline(const Story& story);       // "unique_leader is violated"
std::string claim_comment(const Story& story);  // the nearest above the claim, in its paragraph of the spec
Words explanation(const Story& story);          // the reason, the circle of waiting, what a loop never changes
Words setting_of(const Story& story);           // the instance, the network, the timing and the parameters
std::string highlight_key(const Story& story);  // "gold: status == leader"

}  // namespace riffle::report
