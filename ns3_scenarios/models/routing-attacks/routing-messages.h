// Reads the control messages of the routing protocols, from outside those protocols. In every
// function, the packet is the payload that follows the IP header.

#ifndef NETDUEL_ROUTING_MESSAGES_H
#define NETDUEL_ROUTING_MESSAGES_H

#include "ns3/ipv4-header.h"
#include "ns3/packet.h"
#include "ns3/vector.h"

#include <map>
#include <optional>
#include <vector>

namespace ns3
{

constexpr uint16_t AODV_PORT = 654;
constexpr uint16_t OLSR_PORT = 698;
constexpr uint16_t DSDV_PORT = 269;
/// The message type of DSR's packets without data.
constexpr uint8_t DSR_CONTROL = 1;

/** A route request of AODV or of DSR. */
struct RouteRequest
{
    Ipv4Address origin;
    Ipv4Address target;
    uint32_t id;
    Ipv4Address previousHop;
    uint32_t hops{0};               ///< AODV only
    uint32_t sequenceNumber{0};     ///< AODV only: the target's, as last known
    std::vector<Ipv4Address> route; ///< DSR only: from the origin to the previous hop
};

/** What a message of AODV, DSR, OLSR, DSDV or geographic routing says. */
struct ControlMessage
{
    enum Kind
    {
        REQUEST,
        REPLY,
        ERROR,
        HELLO,  ///< Also a geographic beacon
        UPDATE, ///< OLSR's topology control, or DSDV's update
    };

    Kind kind;
    std::optional<Ipv4Address> origin{};               ///< Of a request
    std::map<Ipv4Address, uint32_t> sequenceNumbers{}; ///< By destination, in AODV and DSDV
    std::optional<uint32_t> hops{};                    ///< To the destination of AODV's reply
    std::optional<uint32_t> entries{};                 ///< In OLSR's hello or DSDV's update
    std::optional<Vector> position{};                  ///< In a beacon
};

std::optional<RouteRequest> ReadRouteRequest(Ptr<const Packet> packet, const Ipv4Header& header);
/** Each destination's sequence number. Nothing for another kind of packet. */
std::map<Ipv4Address, uint32_t> ReadDsdvUpdate(Ptr<const Packet> packet, const Ipv4Header& header);
/** Nothing for data, for an acknowledgement or for a fragment. Only OLSR bundles several. */
std::vector<ControlMessage> ReadControlMessages(Ptr<const Packet> packet, const Ipv4Header& header);

} // namespace ns3

#endif
