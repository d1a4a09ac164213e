#pragma once

// Names the cause, the suspect and the culprit of a stock that has grown.

#include "analyzers/objects/stocktaking.h"
#include "analyzers/pins/site_search.h"

namespace leakloop::objects {

struct Blame {
  Pin pin;  // Without its pile, its sites and its limit.
  pins::SiteQuestion question;
};

// `before` is the stock's tally in the dump before.
Blame blame(LiveHeap& heap, const Stock& stock, const Tally& before);

// The same for the way to a single object, which a search has diagnosed already.
Blame blame_way(LiveHeap& heap, pins::Diagnosis diagnosis);

// The frame that has a root as a local. For one of the JDK, it is the nearest caller outside the
// JDK. Null if the root is no local.
const heap::StackFrame* frame_that_holds(const LiveHeap& heap, heap::NodeId root);

// The index of the hop at which the trail's route starts; the number of hops if that is the root.
size_t start_of_route(LiveHeap& heap, const pins::Trail& trail);

}  // namespace leakloop::objects
