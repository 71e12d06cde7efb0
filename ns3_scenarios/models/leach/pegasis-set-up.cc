#include "pegasis-set-up.h"

#include <algorithm>

namespace ns3
{

void
PegasisSetUp::Begin(bool)
{
    m_rebuilding = false;
    m_sensor.GetRadio()->Listen();
    m_sensor.After(m_timetable.notice, [this] {
        m_sensor.GetRadio()->Sleep();
        if (m_rebuilding)
        {
            ReportAndListen(m_timetable.notice);
        }
        else if (m_list.size() == m_timetable.sensors)
        {
            TakePlace();
        }
    });
}

void
PegasisSetUp::Receive(LeachId sender, const LeachFrame& frame)
{
    m_rebuilding |= frame.type == LeachFrame::REBUILD;
    LeachCentralSetUp::Receive(sender, frame);
}

void
PegasisSetUp::TakePlace()
{
    const auto end =
        std::ranges::find_if(m_list, [this](LeachId id) { return id >= m_timetable.sensors; });
    const std::span chain(m_list.begin(), end);
    if (const auto own = std::ranges::find(chain, m_sensor.GetId()); own != chain.end())
    {
        m_sensor.Assign(m_timetable.AssignLink(chain, own - chain.begin(), m_network.GetRound()));
    }
}

} // namespace ns3
