#pragma once

#include "analyzers/pins/culprits.h"

namespace leakloop::pins {

// The mechanism's own remedy, unless a thread has to end or the suspect is beyond anyone's reach.
Remedy remedy_for(const Attribution& attribution);

// The calls that the remedy undoes.
const Api& api_behind(const Attribution& attribution);

// The field that holds the pin's ThreadLocal, ClassValue, executor or timer; null if there is none.
const Link* holder_of(const Attribution& attribution);

}  // namespace leakloop::pins
