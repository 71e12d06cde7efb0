#ifndef NETDUEL_RELAY_WATCHDOG_H
#define NETDUEL_RELAY_WATCHDOG_H

#include "relay-scores.h"

#include "ns3/mac48-address.h"
#include "ns3/nstime.h"
#include "ns3/wifi-net-device.h"

#include <cmath>
#include <map>
#include <optional>

namespace ns3
{

/**
 * Rates a node's neighbours by what its own Wi-Fi radio overhears (Marti et al., 2000).
 *
 * When it hears a data frame and then the acknowledgement, the addressee has the packet and is in
 * reach. That holds for the node's own frames and for those of others. The addressee scores
 * exp(-lateness / DelayScale) if it is heard to send the packet on within Timeout, and otherwise 0.
 * So a frame that the watchdog misses counts against an honest relay, and a frame that nobody
 * receives counts in its favour. Nodes do not share their ratings, and addresses are never forged.
 */
class RelayWatchdog : public Object
{
  public:
    /// Stands for reading a frame's headers: where a data packet is bound, and nothing otherwise.
    using DestinationReader = Callback<std::optional<Mac48Address>, Ptr<const Packet>>;

    struct Rating
    {
        /** The mean of the latest scores and of Prior perfect ones. */
        double trust{1};
        uint32_t forwarded{0};
        uint32_t missed{0};
        double signalDbm{NAN}; ///< A running mean over all of its frames
        RelayScores scores;
    };

    static TypeId GetTypeId();

    void Install(Ptr<WifiNetDevice> device, DestinationReader reader);
    const Rating& GetRating(Mac48Address neighbour) const;

  private:
    struct Handover
    {
        Mac48Address from;
        Mac48Address to;
        uint64_t packet;
        Time ackDue;
    };

    /** The node's own frames have no signal. */
    void Hear(Ptr<const Packet> frame, std::optional<double> signalDbm);
    void Await(Mac48Address relay, uint64_t packet);
    void Score(Mac48Address relay, double score);

    Time m_expectedHopTime;
    Time m_delayScale;
    Time m_timeout;
    uint32_t m_window;
    double m_prior;
    double m_signalWeight;

    Mac48Address m_address;
    DestinationReader m_reader;
    std::optional<Handover> m_unacknowledged;
    /// By relay and uid, since when it has the packet. Nothing once it has sent it on.
    std::map<std::pair<Mac48Address, uint64_t>, std::optional<Time>> m_awaited;
    std::map<Mac48Address, Rating> m_ratings;
};

} // namespace ns3

#endif
