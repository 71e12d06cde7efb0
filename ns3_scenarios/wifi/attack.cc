#include "attack.h"

#include "ns3_scenarios/connect.h"

#include "ns3/double.h"
#include "ns3/uinteger.h"

namespace ns3
{

WifiAttack::WifiAttack(netduel::Episode& episode,
                       WifiCell& cell,
                       Ptr<Node> node,
                       netduel::Recording& recording)
    : m_cell(cell),
      m_script(episode.Get<std::string>("jammer")),
      m_channels(episode.Get<uint32_t>("channels")),
      m_width(episode.Get<uint32_t>("jammed")),
      m_changeEvery(episode.Get<uint64_t>("change_every")),
      m_kinds(episode.GetSettings().GetList<double>("jamming_kinds")),
      m_kindNames(episode.GetSettings().GetList<std::string>("kind_names")),
      m_kind(episode.Get<uint32_t>("first_kind")),
      m_toldChannel(episode.AddAction<uint32_t>("jammer_channel")),
      m_toldKind(episode.AddAction<uint32_t>("jammer_kind")),
      m_heard(episode.AddObservation<double>("jammer_heard_s")),
      m_playedKind(episode.AddSeries("jammer_kind")),
      m_onChannel(episode.AddSeries("jammed")),
      m_spent(episode.AddSeries("jammer_j"))
{
    m_jammer->SetAttribute("Slot", TimeValue(Seconds(episode.Get<double>("step_ms") / 1e3)));
    m_jammer->SetAttribute("Width", UintegerValue(m_width));
    m_jammer->SetAttribute("Pattern", StringValue(m_script == "agent" ? "told" : "search"));
    m_jammer->SetAttribute("Budget", DoubleValue(episode.Get<double>("jammer_budget_mw") / 1e3));
    cell.AddJammer(m_jammer, node);
    m_random->SetStream(netduel::ATTACKER + m_jammer->AssignStreams(netduel::ATTACKER));
    recording.SetRole(node->GetId(), netduel::Recording::ATTACKER, "jammer");
    netduel::Connect<uint32_t>(m_jammer, "Burst", [=, this, &recording](uint32_t channel) {
        recording.Jam(node->GetId(), channel, m_jammer->GetBurstLength());
        if (channel == m_cell.GetChannel())
        {
            *m_onChannel = 1;
        }
    });
}

uint32_t
WifiAttack::ChooseKind(uint64_t step)
{
    const uint32_t kinds = m_kinds.size() / 3;
    if (m_script == "changing" && step % m_changeEvery == 0)
    {
        return (m_kind + m_random->GetInteger(step > 0, kinds - 1)) % kinds;
    }
    return m_script == "agent" ? *m_toldKind : m_kind;
}

void
WifiAttack::BeginStep(uint64_t step)
{
    if (m_script == "none")
    {
        return;
    }
    m_kind = ChooseKind(step);
    const double* kind = &m_kinds.at(3 * m_kind);
    m_jammer->SetBursts(kind[0] ? Jammer::TRIGGERED : Jammer::PULSED, kind[1], Seconds(kind[2]));
    m_jammer->Choose();
    if (m_script == "agent")
    {
        std::vector<uint32_t> channels;
        while (channels.size() < m_width)
        {
            channels.push_back((*m_toldChannel + channels.size()) % m_channels);
        }
        m_jammer->Select(channels);
    }
    m_jammer->Radiate();
}

void
WifiAttack::EndStep()
{
    *m_playedKind = m_script == "none" ? NAN : m_kind;
    *m_heard = m_jammer->GetHeardTime().GetSeconds();
    const double spent = m_jammer->GetEnergy();
    *m_spent = spent - std::exchange(m_spentBefore, spent);
}

std::optional<std::string>
WifiAttack::GetJamming() const
{
    if (!*m_onChannel)
    {
        return {};
    }
    return m_script == "agent" ? m_script : m_kindNames.at(m_kind);
}

} // namespace ns3
