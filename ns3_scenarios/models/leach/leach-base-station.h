#ifndef NETDUEL_LEACH_BASE_STATION_H
#define NETDUEL_LEACH_BASE_STATION_H

#include "leach-c-clusters.h"
#include "leach-network.h"
#include "ns3_scenarios/models/sensor-radio/sensor-radio.h"

#include "ns3/application.h"

namespace ns3
{

/// The sink: a radio on each of the 16 channels, and no energy limit.
class LeachBaseStation : public Application
{
  public:
    using AggregateCallback = void (*)(LeachId sender, uint32_t readings, uint32_t tainted);

    static TypeId GetTypeId();
    LeachBaseStation();

    /// Call once it is on its node.
    void InstallRadios(Ptr<SpectrumChannel> medium);
    int64_t AssignStreams(int64_t stream) override;

    // Called by the LeachNetwork.
    void Enrol(Ptr<LeachNetwork> network);
    void BeginRound();
    void BeginPeriod();

    /**
     * Wakes the radio on a cluster's channel for the length of one aggregate.
     *
     * A shortcut, not part of the protocol: a base station that listened throughout would decode
     * and discard every member's frame, which is a fifth of the cost of simulating it.
     */
    void ExpectAggregate(uint8_t channel);

  private:
    void DoDispose() override;
    void OnReceive(uint16_t address, Ptr<Packet> payload);
    void BroadcastReceipts();
    void BroadcastList();
    /// Each sensor's head, or under PEGASIS the chain, filled up to one entry per sensor.
    std::vector<LeachId> MakeList();
    void Broadcast(Time delay, const LeachFrame& frame, SensorRadio::Access access);

    Ptr<LeachNetwork> m_network;
    std::vector<Ptr<SensorRadio>> m_radios;
    std::array<uint32_t, LrWpanSparseChannel::CHANNELS> m_expected{};
    Ptr<UniformRandomVariable> m_random;
    std::optional<LeachReassembler> m_reassembler;
    std::vector<LeachStatus> m_statuses;
    std::map<LeachId, uint32_t> m_readingsByHead; ///< In this round
    bool m_hasStrays{true}; ///< Whether a sensor has sent direct in this round
    TracedCallback<LeachId, uint32_t, uint32_t> m_aggregateTrace;
};

} // namespace ns3

#endif
