#ifndef NETDUEL_LEACH_STEADY_STATE_H
#define NETDUEL_LEACH_STEADY_STATE_H

#include "leach-sensor.h"

namespace ns3
{

/**
 * A sensor's TDMA periods: it sends a reading in its slots, or collects and merges as a head.
 * A link of a chain merges as a head does, and sends the result to its neighbour.
 *
 * A watched member listens for a verdict in the slot after its reading, and if that is a fail it
 * sends the true reading in the slots that follow.
 */
class LeachSteadyState
{
  public:
    explicit LeachSteadyState(LeachSensor& sensor);

    void BeginPeriod();
    void Receive(LeachId sender, const LeachFrame& frame, Ptr<Packet> payload);
    void OnSent(bool sent);

  private:
    Time UntilSlot(uint32_t slot) const;
    bool IsMerging() const;
    void SendReading();
    void SendAggregate();
    void SendMessage(LeachFrame::Type type);
    void SendFragment(uint32_t index);
    void NoteFates(LeachFate fate);
    void Collect(LeachId member, const LeachFrame& frame, Ptr<Packet> payload);
    LeachVerdict Judge(LeachId member, const LeachBytes& message);
    void EndVerdictSlot();

    LeachSensor& m_sensor;
    LeachNetwork& m_network;
    const LeachTimetable& m_timetable;
    const LeachAssignment& m_assignment;
    LeachReassembler m_reassembler;
    Time m_periodStart;
    uint32_t m_serial{0};

    LeachBytes m_message;
    LeachReadingsTag m_contents;
    uint32_t m_messages{0}; ///< Merged into m_message, with its own
    LeachFrame::Type m_type{LeachFrame::DATA};
    int m_powerDbm{0};
    std::optional<uint32_t> m_fragment; ///< The one that the radio has.
    Time m_fragmentStart;
    LeachVerdict m_verdict{LeachVerdict::NONE};
};

} // namespace ns3

#endif
