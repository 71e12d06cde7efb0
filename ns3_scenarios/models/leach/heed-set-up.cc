#include "heed-set-up.h"

namespace ns3
{

HeedSetUp::HeedSetUp(LeachSensor& sensor)
    : LeachDistributedSetUp(sensor),
      m_range(m_network.GetClusterRange())
{
    double sum = 0;
    uint32_t neighbours = 0;
    for (LeachId other = 0; other < m_timetable.sensors; ++other)
    {
        if (other != sensor.GetId() && IsInRange(other))
        {
            sum += std::pow(m_network.GetDistance(sensor.GetId(), other) / m_range, 2);
            ++neighbours;
        }
    }
    m_cost = 1 + std::lround((UINT16_MAX - 1) * (neighbours ? sum / neighbours : 1));
}

bool
HeedSetUp::IsInRange(LeachId other) const
{
    return m_network.GetDistance(m_sensor.GetId(), other) <= m_range;
}

void
HeedSetUp::Begin(bool elected)
{
    constexpr double LEAST_CHANCE = 0.0005; // which 11 doublings bring to 1
    Open();
    m_roundStart = Simulator::Now();
    m_cheapest.reset();
    m_chance = std::max(LEAST_CHANCE,
                        m_network.GetHeadShare() * m_sensor.GetRemainingEnergy() /
                            m_network.GetLargestBattery());
    if (elected) // only an attacker is, and it claims the lowest cost
    {
        m_sensor.After(DrawTime(1, LeachTimetable::HEED_ITERATION_MS), [this] { BecomeHead(0); });
    }
    else
    {
        ScheduleIteration(0, 0);
    }
    m_sensor.After(m_timetable.advertising, [this] {
        if (m_leading)
        {
            m_sensor.After(m_timetable.joining, [this] { AwaitTurn(); });
        }
        else
        {
            Join();
        }
    });
}

/// Each sensor decides at a moment of its own, so that it has heard most of those before it. The
/// moment may lie in any iteration from `earliest` on.
void
HeedSetUp::ScheduleIteration(uint32_t iteration, uint32_t earliest)
{
    constexpr double MS = LeachTimetable::HEED_ITERATION_MS;
    const Time due = DrawTime(earliest * MS + 1, (iteration + 0.8) * MS);
    m_sensor.After(m_roundStart + due - Simulator::Now(), [=, this] { Iterate(iteration); });
}

void
HeedSetUp::Iterate(uint32_t iteration)
{
    const Offer own{m_cost, m_sensor.GetId()};
    constexpr uint32_t LAST = LeachTimetable::HEED_ITERATIONS - 1;
    if (m_head)
    {
        return;
    }
    if (iteration == LAST || (m_chance >= 1 && (!m_cheapest || m_cheapest == own)))
    {
        BecomeHead(m_cost);
        return;
    }
    if (!m_cheapest && m_sensor.DrawElection() < m_chance)
    {
        m_cheapest = own;
        m_sensor.Send(LEACH_EVERYONE,
                      {LeachFrame::VOLUNTEER, 0, m_cost},
                      SensorRadio::Access::CSMA);
    }
    ScheduleIteration(m_chance >= 1 ? LAST : iteration + 1, iteration + 1);
    m_chance *= 2;
}

void
HeedSetUp::BecomeHead(uint16_t cost)
{
    Lead();
    Advertise(cost);
}

std::optional<double>
HeedSetUp::Rate(LeachId head, const LeachFrame& advertisement)
{
    return IsInRange(head) ? std::optional<double>(-advertisement.value) : std::nullopt;
}

void
HeedSetUp::Receive(LeachId sender, const LeachFrame& frame)
{
    if (const Offer offer{frame.value, sender};
        frame.type == LeachFrame::VOLUNTEER && IsInRange(sender))
    {
        m_cheapest = std::min(offer, m_cheapest.value_or(offer));
    }
    LeachDistributedSetUp::Receive(sender, frame);
}

} // namespace ns3
