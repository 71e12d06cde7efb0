#include "leach-set-up.h"

#include "ns3/log.h"

#include <algorithm>
#include <cstring>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("LeachSetUp");

LeachDistributedSetUp::LeachDistributedSetUp(LeachSensor& sensor)
    : m_sensor(sensor),
      m_timetable(sensor.m_network->GetTimetable())
{
}

Time
LeachDistributedSetUp::DrawTime(double fromMs, double toMs) const
{
    return m_timetable.GetSetUpTime(m_sensor.m_timingRandom->GetValue(fromMs, toMs));
}

void
LeachDistributedSetUp::Begin(bool elected)
{
    m_leading = elected;
    m_loudest.reset();
    m_otherHeads.clear();
    m_members.clear();
    m_sensor.m_radio->MeasureSignal(!elected);
    m_sensor.m_radio->Listen();
    if (!elected)
    {
        m_sensor.After(m_timetable.GetSetUpTime(100), [this] { Join(); });
        return;
    }
    m_sensor.m_lastRoundAsHead = m_sensor.m_network->GetRound();
    m_sensor.After(DrawTime(1, 80), [this] {
        m_sensor.Send(LEACH_EVERYONE,
                      LeachFrame{LeachFrame::ADVERTISE}.ToPacket(),
                      SensorRadio::Access::CSMA);
    });
    m_sensor.After(m_timetable.GetSetUpTime(600), [this] { AwaitTurn(); });
}

void
LeachDistributedSetUp::Join()
{
    m_sensor.m_radio->MeasureSignal(false);
    m_sensor.m_radio->Sleep();
    if (!m_loudest)
    {
        return;
    }
    const Time elapsed = m_timetable.GetSetUpTime(100);
    m_sensor.After(DrawTime(105, 550) - elapsed, [this] {
        m_sensor.Send(*m_loudest,
                      LeachFrame{LeachFrame::JOIN}.ToPacket(),
                      SensorRadio::Access::CSMA_ACK);
    });
    m_sensor.After(m_timetable.GetSetUpTime(600) - elapsed, [this] { m_sensor.m_radio->Listen(); });
}

void
LeachDistributedSetUp::AwaitTurn()
{
    const uint32_t rank =
        std::distance(m_otherHeads.begin(), m_otherHeads.lower_bound(m_sensor.m_id));
    const uint32_t heads = m_otherHeads.size() + 1;
    m_sensor.After(m_timetable.GetScheduleTime(rank, heads) - m_timetable.GetSetUpTime(600),
                   [=, this] { Announce(rank, heads); });
}

void
LeachDistributedSetUp::Announce(uint32_t rank, uint32_t heads)
{
    NS_LOG_INFO("Head " << rank << " of " << heads << " announces its schedule");
    const std::vector<LeachId> members(m_members.begin(), m_members.end());
    const auto& cluster = m_sensor.m_assignment = m_timetable.AssignHead(rank, heads, members);
    // Each frame stands alone, so a member needs only the one that names it.
    uint16_t slot = cluster.listenSlot;
    for (std::size_t next = 0; next < members.size();)
    {
        LeachFrame frame{LeachFrame::SCHEDULE, cluster.channel, slot};
        for (const auto end = std::min(members.size(), next + m_timetable.idsPerFrame); next < end;
             ++next)
        {
            frame.AppendId(members[next], m_timetable.idBytes);
            slot += m_timetable.GetSlotsOf(members[next]);
        }
        m_sensor.Send(LEACH_EVERYONE, frame.ToPacket(), SensorRadio::Access::CSMA);
    }
}

void
LeachDistributedSetUp::ReadSchedule(const LeachFrame& frame)
{
    uint32_t slot = frame.value;
    for (const auto member : frame.ReadIds(m_timetable.idBytes))
    {
        if (member == m_sensor.m_id)
        {
            m_sensor.m_assignment = {LeachAssignment::MEMBER, *m_loudest, frame.index, slot};
        }
        slot += m_timetable.GetSlotsOf(member);
    }
}

void
LeachDistributedSetUp::Receive(LeachId sender, const LeachFrame& frame)
{
    if (frame.type == LeachFrame::ADVERTISE && m_leading)
    {
        m_otherHeads.insert(sender);
    }
    else if (frame.type == LeachFrame::ADVERTISE)
    {
        if (const double dbm = m_sensor.m_radio->GetSignalDbm(); !m_loudest || dbm > m_loudestDbm)
        {
            m_loudest = sender;
            m_loudestDbm = dbm;
        }
    }
    else if (frame.type == LeachFrame::JOIN)
    {
        m_members.insert(sender);
    }
    else if (frame.type == LeachFrame::SCHEDULE && sender == m_loudest)
    {
        ReadSchedule(frame);
    }
}

LeachCentralSetUp::LeachCentralSetUp(LeachSensor& sensor)
    : m_sensor(sensor),
      m_timetable(sensor.m_network->GetTimetable())
{
}

void
LeachCentralSetUp::Begin(bool)
{
    m_headOf.clear();
    m_sensor.After(m_timetable.GetStatusTime(m_sensor.m_id), [this] { Report(); });
    m_sensor.After(m_timetable.GetAssignmentTime(0), [this] { m_sensor.m_radio->Listen(); });
}

void
LeachCentralSetUp::Report()
{
    const Vector position = m_sensor.GetNode()->GetObject<MobilityModel>()->GetPosition();
    const float status[]{static_cast<float>(position.x),
                         static_cast<float>(position.y),
                         static_cast<float>(m_sensor.GetRemainingEnergy())};
    LeachFrame frame{LeachFrame::STATUS, 0, 0, LeachBytes(sizeof(status))};
    std::memcpy(frame.body.data(), status, sizeof(status));
    m_sensor.Send(LEACH_BASE, frame.ToPacket(), SensorRadio::Access::SLOT);
}

void
LeachCentralSetUp::Receive(LeachId, const LeachFrame& frame)
{
    // Ranks and slots follow from the whole list, so one missed frame spoils it.
    if (frame.type == LeachFrame::ASSIGNMENT && frame.value == m_headOf.size())
    {
        std::ranges::copy(frame.ReadIds(m_timetable.idBytes), std::back_inserter(m_headOf));
        if (m_headOf.size() == m_timetable.sensors)
        {
            m_sensor.m_radio->Sleep();
            TakePlace();
        }
    }
}

void
LeachCentralSetUp::TakePlace()
{
    const LeachId self = m_sensor.m_id;
    const LeachId head = m_headOf[self];
    if (head >= m_timetable.sensors)
    {
        return;
    }
    uint32_t rank = 0;
    uint32_t heads = 0;
    uint32_t slotsBefore = 0;
    std::vector<LeachId> members;
    for (LeachId id = 0; id < m_timetable.sensors; ++id)
    {
        if (m_headOf[id] == id)
        {
            ++heads;
            rank += id < head;
        }
        else if (m_headOf[id] == head)
        {
            members.push_back(id);
            slotsBefore += id < self ? m_timetable.GetSlotsOf(id) : 0;
        }
    }
    const auto cluster = m_timetable.AssignHead(rank, heads, members);
    if (head == self)
    {
        m_sensor.m_assignment = cluster;
        m_sensor.m_lastRoundAsHead = m_sensor.m_network->GetRound();
        return;
    }
    m_sensor.m_assignment = {LeachAssignment::MEMBER,
                             head,
                             cluster.channel,
                             cluster.listenSlot + slotsBefore};
}

} // namespace ns3
