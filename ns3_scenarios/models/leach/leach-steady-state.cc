#include "leach-steady-state.h"

#include "leach-base-station.h"

#include "ns3/log.h"

#include <algorithm>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("LeachSteadyState");

LeachSteadyState::LeachSteadyState(LeachSensor& sensor)
    : m_sensor(sensor),
      m_network(*sensor.m_network),
      m_timetable(m_network.GetTimetable()),
      m_assignment(sensor.m_assignment),
      m_reassembler(m_timetable.fragments, m_timetable.slot)
{
}

Time
LeachSteadyState::UntilSlot(uint32_t slot) const
{
    return m_periodStart + m_timetable.slot * slot - Simulator::Now();
}

bool
LeachSteadyState::IsMerging() const
{
    return m_assignment.role == LeachAssignment::HEAD || m_assignment.role == LeachAssignment::LINK;
}

void
LeachSteadyState::BeginPeriod()
{
    m_periodStart = Simulator::Now();
    m_message = LeachMakeReading(m_sensor.m_id, ++m_serial, m_timetable.messageBytes);
    m_contents.readings = {{m_sensor.m_id, false}};
    NoteFates(LeachFate::SENDER_DIED);
    m_messages = 1;
    if (!IsMerging())
    {
        m_sensor.After(UntilSlot(m_assignment.slot), [this] { SendReading(); });
        return;
    }
    if (m_assignment.listenSlot < m_assignment.listenEnd)
    {
        m_sensor.After(UntilSlot(m_assignment.listenSlot), [this] { m_sensor.m_radio->Listen(); });
        if (m_assignment.listenEnd < m_assignment.slot)
        {
            m_sensor.After(UntilSlot(m_assignment.listenEnd),
                           [this] { m_sensor.m_radio->Sleep(); });
        }
    }
    m_sensor.After(UntilSlot(m_assignment.slot), [this] { SendAggregate(); });
}

void
LeachSteadyState::NoteFates(LeachFate fate)
{
    for (const auto& reading : m_contents.readings)
    {
        m_network.NoteFate(reading, fate);
    }
}

void
LeachSteadyState::SendReading()
{
    NS_LOG_INFO("The reading of sensor " << m_sensor.m_id << " is due");
    if (m_sensor.m_watched && m_assignment.role == LeachAssignment::MEMBER)
    {
        if (!m_sensor.m_tamper.IsNull() && m_sensor.m_tamper(m_sensor.m_id))
        {
            m_message.front() ^= 0xff;
            m_contents.readings.front().tainted = true;
        }
        m_verdict = LeachVerdict::NONE;
        // Not After(): the trace must fire even if the member dies while it waits.
        Simulator::Schedule(UntilSlot(m_assignment.slot + m_timetable.fragments + 1),
                            &LeachSteadyState::EndVerdictSlot,
                            this);
    }
    SendMessage(LeachFrame::DATA);
}

void
LeachSteadyState::EndVerdictSlot()
{
    m_sensor.m_verdictTrace(m_sensor.m_id, m_verdict);
    if (m_verdict == LeachVerdict::FAIL && m_sensor.UpdateAlive())
    {
        m_message = LeachMakeReading(m_sensor.m_id, m_serial, m_timetable.messageBytes);
        m_contents.readings.front().tainted = false;
        m_sensor.m_resendTrace(m_sensor.m_id);
        SendMessage(LeachFrame::RESEND);
    }
    m_sensor.m_radio->Sleep();
}

void
LeachSteadyState::SendAggregate()
{
    NS_LOG_INFO("The aggregate of head " << m_sensor.m_id << " is due");
    if (m_sensor.Commits(LeachAttack::BLACK_HOLE))
    {
        NoteFates(LeachFate::DROPPED);
        m_sensor.m_radio->Sleep();
        return;
    }
    const double joules = m_sensor.m_mergeEnergy * 8 * m_timetable.messageBytes * m_messages;
    m_sensor.Debit(joules);
    m_sensor.m_mergeTrace(joules);
    if (m_sensor.UpdateAlive())
    {
        if (m_assignment.addressee == LEACH_BASE)
        {
            m_network.GetBaseStation()->ExpectAggregate(m_assignment.channel);
        }
        SendMessage(LeachFrame::AGGREGATE);
        m_sensor.m_radio->Sleep();
    }
}

void
LeachSteadyState::SendMessage(LeachFrame::Type type)
{
    m_type = type;
    m_powerDbm = m_network.ChoosePower(m_sensor.m_id, m_assignment.addressee);
    SendFragment(0);
}

void
LeachSteadyState::SendFragment(uint32_t index)
{
    const LeachFrame frame{m_type,
                           static_cast<uint8_t>(index),
                           static_cast<uint16_t>(m_contents.readings.size()),
                           {m_message.begin() + m_timetable.GetFragmentOffset(index),
                            m_message.begin() + m_timetable.GetFragmentOffset(index + 1)}};
    const Tag* tag = index + 1 == m_timetable.fragments ? &m_contents : nullptr;
    m_fragment = index;
    m_fragmentStart = Simulator::Now();
    m_sensor.Send(m_assignment.addressee, frame, SensorRadio::Access::SLOT, m_powerDbm, tag);
}

void
LeachSteadyState::OnSent(bool sent)
{
    const auto index = std::exchange(m_fragment, std::nullopt);
    if (!index)
    {
        return;
    }
    const bool last = *index + 1 == m_timetable.fragments;
    const bool toHead = m_assignment.addressee != LEACH_BASE;
    if (m_type != LeachFrame::RESEND && (last || !sent))
    {
        const auto lost = toHead ? LeachFate::LOST_TO_HEAD : LeachFate::LOST_TO_BASE;
        NoteFates(m_assignment.sharesSlots ? LeachFate::SLOT_SHARED
                  : sent                   ? lost
                                           : LeachFate::CHANNEL_BUSY);
    }
    if (!sent)
    {
        return;
    }
    m_sensor.m_messageTxTrace(m_timetable.GetFragmentOffset(*index + 1) -
                                  m_timetable.GetFragmentOffset(*index),
                              m_network.GetDistance(m_sensor.m_id, m_assignment.addressee));
    if (!last)
    {
        m_sensor.After(m_fragmentStart + m_timetable.slot - Simulator::Now(),
                       [this, next = *index + 1] { SendFragment(next); });
    }
    else if (m_sensor.m_watched && toHead && m_type == LeachFrame::DATA && m_sensor.UpdateAlive())
    {
        m_sensor.m_radio->Listen();
    }
}

void
LeachSteadyState::Receive(LeachId sender, const LeachFrame& frame, Ptr<Packet> payload)
{
    if (frame.type == LeachFrame::VERDICT && sender == m_assignment.addressee)
    {
        m_verdict = LeachVerdict{frame.index};
        m_sensor.m_radio->Sleep();
    }
    else if ((frame.type == LeachFrame::DATA || frame.type == LeachFrame::RESEND ||
              frame.type == LeachFrame::AGGREGATE) &&
             IsMerging())
    {
        Collect(sender, frame, payload);
    }
}

void
LeachSteadyState::Collect(LeachId member, const LeachFrame& frame, Ptr<Packet> payload)
{
    m_sensor.m_messageRxTrace(frame.body.size());
    const auto* message = m_reassembler.Add(member, frame);
    LeachReadingsTag tag;
    if (!message || !payload->PeekPacketTag(tag))
    {
        return;
    }
    if (frame.type == LeachFrame::DATA && m_timetable.watched[member] &&
        Judge(member, *message) == LeachVerdict::FAIL)
    {
        m_network.NoteFate(tag.readings.front(), LeachFate::REJECTED);
        return;
    }
    const bool drops = m_sensor.Commits(LeachAttack::GREY_HOLE);
    for (const auto& reading : tag.readings)
    {
        m_network.NoteFate(reading, LeachFate::HEAD_DIED);
        if (drops)
        {
            m_network.NoteFate(reading, LeachFate::DROPPED);
        }
    }
    if (!drops)
    {
        // XOR stands for any merge whose result is the size of one reading.
        std::ranges::transform(m_message, *message, m_message.begin(), std::bit_xor<uint8_t>());
        std::ranges::copy(tag.readings, std::back_inserter(m_contents.readings));
        ++m_messages;
    }
}

LeachVerdict
LeachSteadyState::Judge(LeachId member, const LeachBytes& message)
{
    auto verdict = LeachVerdict::NONE;
    if (!m_sensor.m_inspect.IsNull() && m_sensor.m_inspect(member))
    {
        m_sensor.Debit(m_sensor.m_inspectEnergy);
        const bool intact = LeachChecksumHolds(message);
        const bool passes = m_sensor.m_detector.IsNull() ? intact : m_sensor.m_detector(intact);
        verdict = passes ? LeachVerdict::PASS : LeachVerdict::FAIL;
        const Time intoSlot = (Simulator::Now() - m_periodStart) % m_timetable.slot;
        m_sensor.After(m_timetable.slot - intoSlot, [=, this] {
            m_sensor.Send(member,
                          LeachFrame{LeachFrame::VERDICT, static_cast<uint8_t>(verdict)},
                          SensorRadio::Access::SLOT,
                          m_network.ChoosePower(m_sensor.m_id, member));
        });
    }
    m_sensor.m_judgedTrace(member, verdict);
    return verdict;
}

} // namespace ns3
