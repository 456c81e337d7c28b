// A run in formats that other tools read.
#pragma once

#include "report/story.hpp"

namespace riffle::report {

// One picture: the verdict, the last state and the space-time diagram.
std::string svg_export(const Story& story);

// A Mermaid sequence diagram.
std::string mermaid_export(const Story& story);

// The Informal Trace Format of Apalache and Quint. The story must be that of the trace.
std::string itf_export(const verify::Trace& trace, const Story& story);

}  // namespace riffle::report
