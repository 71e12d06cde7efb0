#include "leach-set-up.h"

#include "ns3/log.h"

#include <algorithm>
#include <cstring>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("LeachSetUp");

LeachSetUp::LeachSetUp(LeachSensor& sensor)
    : m_sensor(sensor),
      m_network(sensor.GetNetwork()),
      m_timetable(m_network.GetTimetable())
{
}

double
LeachSetUp::GetHeadShare() const
{
    return m_network.GetHeadShare();
}

Time
LeachDistributedSetUp::DrawTime(double fromMs, double toMs) const
{
    return m_timetable.GetSetUpTime(m_sensor.DrawTiming(fromMs, toMs));
}

void
LeachDistributedSetUp::Open()
{
    m_leading = false;
    m_head.reset();
    m_otherHeads.clear();
    m_members.clear();
    m_sensor.GetRadio()->Listen();
}

void
LeachDistributedSetUp::Begin(bool elected)
{
    m_sensor.GetRadio()->MeasureSignal(!elected);
    Open();
    if (!elected)
    {
        m_sensor.After(m_timetable.advertising, [this] { Join(); });
        return;
    }
    Lead();
    // Under `robust`, the base station's receipts come first.
    const double firstMs = m_network.GetProtocol() == LeachProtocol::ROBUST ? 10 : 1;
    m_sensor.After(DrawTime(firstMs, 80), [this] { Advertise(); });
    m_sensor.After(m_timetable.advertising + m_timetable.joining, [this] { AwaitTurn(); });
}

void
LeachDistributedSetUp::Lead()
{
    m_leading = true;
    m_head.reset();
    m_sensor.NoteLead();
}

void
LeachDistributedSetUp::Advertise(uint16_t cost)
{
    const auto flood = m_sensor.Commits(LeachAttack::FLOODING) ? m_sensor.GetAttack() : nullptr;
    for (uint32_t left = flood ? flood->GetAdvertisements() : 1; left > 0; --left)
    {
        m_sensor.Send(LEACH_EVERYONE,
                      {LeachFrame::ADVERTISE, 0, cost},
                      SensorRadio::Access::CSMA,
                      flood ? flood->GetAdvertisingPower() : 0);
    }
}

std::optional<double>
LeachDistributedSetUp::Rate(LeachId, const LeachFrame&)
{
    return m_sensor.GetRadio()->GetSignalDbm();
}

void
LeachDistributedSetUp::Join()
{
    m_sensor.GetRadio()->MeasureSignal(false);
    m_sensor.GetRadio()->Sleep();
    if (!m_head)
    {
        return;
    }
    m_sensor.After(DrawTime(105, 550) - m_timetable.GetSetUpTime(100), [this, head = *m_head] {
        m_sensor.Send(head, {LeachFrame::JOIN}, SensorRadio::Access::CSMA_ACK);
    });
    m_sensor.After(m_timetable.joining, [this] { m_sensor.GetRadio()->Listen(); });
}

void
LeachDistributedSetUp::AwaitTurn()
{
    const uint32_t rank =
        std::distance(m_otherHeads.begin(), m_otherHeads.lower_bound(m_sensor.GetId()));
    const uint32_t heads = m_otherHeads.size() + 1;
    m_sensor.After(m_timetable.GetScheduleDelay(rank, heads), [=, this] { Announce(rank, heads); });
}

void
LeachDistributedSetUp::Announce(uint32_t rank, uint32_t heads)
{
    NS_LOG_INFO("Head " << rank << " of " << heads << " announces its schedule");
    const std::vector<LeachId> members(m_members.begin(), m_members.end());
    const auto cluster = m_timetable.AssignHead(rank, heads, members);
    m_sensor.Assign(cluster);
    const bool shared = !members.empty() && m_sensor.Commits(LeachAttack::SCHEDULING);
    // Each frame stands alone, so a member needs only the one that names it.
    uint16_t slot = cluster.listenSlot;
    for (std::size_t next = 0; next < members.size();)
    {
        LeachFrame frame{LeachFrame::SCHEDULE, cluster.channel, slot};
        frame.index |= shared ? LeachFrame::SAME_SLOTS : 0;
        for (const auto end = std::min(members.size(), next + m_timetable.idsPerFrame); next < end;
             ++next)
        {
            frame.AppendId(members[next], m_timetable.idBytes);
            slot += shared ? 0 : m_timetable.GetSlotsOf(members[next]);
        }
        m_sensor.Send(LEACH_EVERYONE, frame, SensorRadio::Access::CSMA);
    }
}

void
LeachDistributedSetUp::ReadSchedule(const LeachFrame& frame)
{
    const bool shared = frame.index & LeachFrame::SAME_SLOTS;
    const uint8_t channel = frame.index & ~LeachFrame::SAME_SLOTS;
    const auto members = frame.ReadIds(m_timetable.idBytes);
    uint32_t slot = frame.value;
    for (const auto member : members)
    {
        if (member == m_sensor.GetId())
        {
            m_sensor.Assign({LeachAssignment::MEMBER,
                             *m_head,
                             channel,
                             slot,
                             0,
                             0,
                             shared && members.size() > 1});
        }
        slot += shared ? 0 : m_timetable.GetSlotsOf(member);
    }
}

void
LeachDistributedSetUp::Receive(LeachId sender, const LeachFrame& frame)
{
    if (frame.type == LeachFrame::ADVERTISE)
    {
        m_otherHeads.insert(sender);
        // A flood of advertisements can outlast the time to choose.
        const bool choosing = !m_leading && m_network.GetTimeInRound() < m_timetable.advertising;
        const auto rating = choosing ? Rate(sender, frame) : std::nullopt;
        if (rating && (!m_head || *rating > m_headsRating))
        {
            m_head = sender;
            m_headsRating = *rating;
        }
    }
    else if (frame.type == LeachFrame::JOIN)
    {
        m_members.insert(sender);
    }
    else if (frame.type == LeachFrame::SCHEDULE && sender == m_head)
    {
        ReadSchedule(frame);
    }
}

void
LeachCentralSetUp::Begin(bool)
{
    ReportAndListen(Time());
}

void
LeachCentralSetUp::ReportAndListen(Time elapsed)
{
    m_list.clear();
    m_sensor.After(m_timetable.GetStatusTime(m_sensor.GetId()) - elapsed, [this] { Report(); });
    m_sensor.After(m_timetable.GetAssignmentTime(0) - elapsed,
                   [this] { m_sensor.GetRadio()->Listen(); });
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
    m_sensor.Send(LEACH_BASE, frame, SensorRadio::Access::SLOT);
}

void
LeachCentralSetUp::Receive(LeachId, const LeachFrame& frame)
{
    // Ranks and slots follow from the whole list, so one missed frame spoils it.
    if (frame.type == LeachFrame::ASSIGNMENT && frame.value == m_list.size())
    {
        std::ranges::copy(frame.ReadIds(m_timetable.idBytes), std::back_inserter(m_list));
        if (m_list.size() == m_timetable.sensors)
        {
            m_sensor.GetRadio()->Sleep();
            TakePlace();
        }
    }
}

void
LeachCentralSetUp::TakePlace()
{
    const LeachId self = m_sensor.GetId();
    const LeachId head = m_list[self];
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
        if (m_list[id] == id)
        {
            ++heads;
            rank += id < head;
        }
        else if (m_list[id] == head)
        {
            members.push_back(id);
            slotsBefore += id < self ? m_timetable.GetSlotsOf(id) : 0;
        }
    }
    const auto cluster = m_timetable.AssignHead(rank, heads, members);
    m_sensor.Assign(head == self ? cluster
                                 : LeachAssignment{LeachAssignment::MEMBER,
                                                   head,
                                                   cluster.channel,
                                                   cluster.listenSlot + slotsBefore});
}

} // namespace ns3
