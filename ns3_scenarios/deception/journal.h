#ifndef NETDUEL_DECEPTION_JOURNAL_H
#define NETDUEL_DECEPTION_JOURNAL_H

#include "network.h"
#include "ns3_scenarios/recording.h"

namespace deception
{

/** Tells the recording of the wiring, of each flip and takeover, and of every IP packet. */
void KeepJournal(const Network& network, netduel::Recording& recording);

} // namespace deception

#endif
