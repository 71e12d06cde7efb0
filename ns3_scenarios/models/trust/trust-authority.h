#ifndef NETDUEL_TRUST_AUTHORITY_H
#define NETDUEL_TRUST_AUTHORITY_H

#include "relay-scores.h"

#include "ns3/event-id.h"
#include "ns3/node-container.h"
#include "ns3/nstime.h"
#include "ns3/object.h"
#include "ns3/traced-callback.h"

#include <unordered_map>

namespace ns3
{

/**
 * A third party that rates relays by what becomes of the packets they receive. It knows when each
 * node received a packet and which drops were declared, and nothing else. It costs no airtime.
 *
 * A packet scores 0 if no further node receives it within Timeout, and otherwise
 * exp(-lateness / DelayScale). Trust is the mean of the last Window scores and Prior perfect ones.
 */
class TrustAuthority : public Object
{
  public:
    using ScoreCallback = void (*)(uint32_t node, double score);
    using TimeoutCallback = void (*)(uint64_t packet, uint32_t node);

    static TypeId GetTypeId();

    /** Listens to the nodes' IP receptions, and starts publishing. */
    void Install(const NodeContainer& nodes);

    /** Follows the packet with this uid until it reaches the destination node. */
    void Watch(uint64_t packet, uint32_t destination);
    void NotifyReceived(uint64_t packet, uint32_t node);
    /** The holder has said that it cannot pass the packet on, which costs it nothing. */
    void NotifyDeclaredDrop(uint64_t packet);

    /** As last published. A stranger has 1. */
    double GetTrust(uint32_t node) const;
    /** How many scores the published trust rests on. */
    uint32_t GetEvidence(uint32_t node) const;

  private:
    struct Journey
    {
        uint32_t destination;
        uint32_t relay{0}; ///< Its holder, while the timeout is pending
        Time received{};
        EventId timeout{};
    };

    struct Record
    {
        RelayScores scores;
        double trust{1};
        uint32_t evidence{0};
    };

    void Score(uint32_t node, double score);
    void Expire(uint64_t packet);
    void Publish();

    Time m_expectedHopTime;
    Time m_delayScale;
    Time m_timeout;
    Time m_publishInterval;
    uint32_t m_window;
    double m_prior;
    TracedCallback<uint32_t, double> m_scoreTrace;
    TracedCallback<uint64_t, uint32_t> m_timeoutTrace;

    std::unordered_map<uint64_t, Journey> m_journeys;
    std::vector<Record> m_records; ///< By node id
};

} // namespace ns3

#endif
