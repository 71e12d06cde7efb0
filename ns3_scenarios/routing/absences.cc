#include "ns3_scenarios/routing/absences.h"

#include "ns3/simulator.h"

namespace routing
{

using namespace ns3;

Absences::Absences(const Settings& settings)
    : m_absences(settings.nodes)
{
    const auto rows = settings.episode.GetSettings().GetList<double>("absences");
    for (std::size_t i = 0; i < rows.size(); i += 3)
    {
        const uint32_t node = rows[i];
        const Absence absence{Seconds(rows[i + 1]), Seconds(rows[i + 2])};
        m_absences[node].push_back(absence);
        Simulator::Schedule(absence.from, [=, this] { changed(node, false); });
        Simulator::Schedule(absence.until, [=, this] { changed(node, true); });
    }
}

bool
Absences::IsPresent(uint32_t node) const
{
    return std::ranges::none_of(m_absences[node], [](const Absence& absence) {
        return absence.from <= Simulator::Now() && Simulator::Now() < absence.until;
    });
}

std::vector<uint32_t>
Absences::GetPresent() const
{
    std::vector<uint32_t> present;
    for (uint32_t node = 0; node < m_absences.size(); ++node)
    {
        if (IsPresent(node))
        {
            present.push_back(node);
        }
    }
    return present;
}

double
Absences::GetSecondsPresent(uint32_t node, Time from, Time until) const
{
    Time present = until - from;
    for (const auto& absence : m_absences[node])
    {
        present -= Max(Time(), Min(until, absence.until) - Max(from, absence.from));
    }
    return present.GetSeconds();
}

} // namespace routing
