// A run in formats that other tools read.
#pragma once

#include "report/view/trace_view.hpp"

namespace riffle::report {

// One picture: the verdict, the last state and the space-time diagram.
std::string svg_export(const TraceView& trace_view);

// A Mermaid sequence diagram.
std::string mermaid_export(const TraceView& trace_view);

// The Informal Trace Format of Apalache and Quint. The view must be that of the trace.
std::string itf_export(const verify::Trace& trace, const TraceView& trace_view);

}  // namespace riffle::report
