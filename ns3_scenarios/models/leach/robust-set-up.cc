#include "robust-set-up.h"

#include <algorithm>

namespace ns3
{

double
RobustSetUp::GetHeadShare() const
{
    const double distrusted = std::ranges::count_if(m_records, [this](const auto& entry) {
        return IsDistrusted(entry.second);
    });
    return m_network.GetHeadShare() / std::max(0.5, 1 - distrusted / m_timetable.sensors);
}

bool
RobustSetUp::IsDistrusted(const Record& record) const
{
    return m_network.GetRound() < record.distrustedUntil;
}

void
RobustSetUp::Distrust(LeachId head)
{
    if (Record& record = m_records[head]; !IsDistrusted(record))
    {
        record.offences = std::min(record.offences + 1, 10U);
        const double rounds = std::pow(4, record.offences) / m_network.GetHeadShare();
        record.distrustedUntil = m_network.GetRound() + std::llround(rounds);
    }
}

void
RobustSetUp::Begin(bool elected)
{
    m_lastCluster = std::exchange(m_cluster, std::nullopt);
    LeachDistributedSetUp::Begin(elected);
}

std::optional<double>
RobustSetUp::Rate(LeachId head, const LeachFrame& advertisement)
{
    // An honest head leads once in an epoch, which its distrust of others can at most halve.
    Record& record = m_records[head];
    const int64_t round = m_network.GetRound();
    if (round - record.advertised[0] < 0.5 / m_network.GetHeadShare())
    {
        Distrust(head);
    }
    record.advertised = {record.advertised[1], round};
    if (!IsDistrusted(record))
    {
        return LeachDistributedSetUp::Rate(head, advertisement);
    }
    if (m_head == head)
    {
        m_head.reset();
    }
    return std::nullopt;
}

void
RobustSetUp::ReadSchedule(const LeachFrame& frame)
{
    if (frame.index & LeachFrame::SAME_SLOTS)
    {
        Distrust(*m_head);
        return;
    }
    LeachDistributedSetUp::ReadSchedule(frame);
    const uint32_t named = frame.body.size() / m_timetable.idBytes;
    m_cluster = {*m_head, (m_cluster ? m_cluster->size : 1) + named};
}

void
RobustSetUp::ReadReceipt(const LeachFrame& frame)
{
    constexpr double LEAST_SHARE = 0.8; // honest clusters lose a reading now and then
    const auto [head, size] = *m_lastCluster;
    if (const auto count = frame.ReadReceipt(head); count && *count < LEAST_SHARE * size)
    {
        Distrust(head);
    }
}

void
RobustSetUp::Receive(LeachId sender, const LeachFrame& frame)
{
    if (frame.type == LeachFrame::RECEIPT && sender == LEACH_BASE && m_lastCluster)
    {
        ReadReceipt(frame);
    }
    LeachDistributedSetUp::Receive(sender, frame);
}

} // namespace ns3
