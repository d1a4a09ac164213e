#pragma once

#include "analyzers/leaks/culprits.h"

namespace leakloop::leaks {

// The cause's own remedy, unless a thread has to end or the suspect is beyond anyone's reach.
const Remedy& remedy_for(const Attribution& attribution);

// Writes the headline and the advice of a pin that has its suspect and its culprit.
void add_words(const Attribution& attribution, Pin& pin);

// The field that holds the pin's ThreadLocal, ClassValue, executor or timer; null if there is none.
const Link* holder_of(const Attribution& attribution);

}  // namespace leakloop::leaks
