#ifndef NETDUEL_CONNECT_H
#define NETDUEL_CONNECT_H

#include "ns3/abort.h"
#include "ns3/object.h"

namespace netduel
{

/** Connects a lambda to a trace source with the given arguments, which must exist. */
template <typename... Args>
void
Connect(ns3::Ptr<ns3::Object> source, const std::string& name, auto listener)
{
    NS_ABORT_MSG_UNLESS(
        source->TraceConnectWithoutContext(name, ns3::Callback<void, Args...>(listener)),
        source->GetInstanceTypeId() << " has no trace source " << name);
}

} // namespace netduel

#endif
