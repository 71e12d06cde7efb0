#include "traffic.h"

#include "ns3_scenarios/connect.h"

#include "ns3/timestamp-tag.h"
#include "ns3/wifi-mpdu.h"

namespace ns3
{

namespace
{

constexpr uint16_t ETHER_TYPE = 0x88b5; // set aside for experiments
constexpr uint32_t SATURATING = 96;     // packets, which is more than an aggregate holds

std::optional<double>
GetLoad(const netduel::Episode& episode)
{
    if (!episode.GetSettings().Has("load_mbps"))
    {
        return std::nullopt;
    }
    return episode.Get<double>("load_mbps") / episode.Get<double>("stations");
}

} // namespace

WifiTraffic::WifiTraffic(netduel::Episode& episode,
                         const WifiCell& cell,
                         netduel::Recording& recording)
    : m_cell(cell),
      m_recording(recording),
      m_bytes(episode.Get<uint32_t>("packet_bytes")),
      m_loadMbps(GetLoad(episode)),
      m_waiting(cell.GetNStations()),
      m_refills(cell.GetNStations()),
      m_delivered(episode.AddSeries("delivered")),
      m_dropped(episode.AddSeries("dropped")),
      m_delays(episode.AddSeries("delay_sum_s")),
      m_byStation(episode.AddObservation<double>("delivered_by_station", {cell.GetNStations()}))
{
    cell.GetAccessPoint()->SetReceiveCallback(MakeCallback(&WifiTraffic::Receive, this));
    for (uint32_t station = 0; station < cell.GetNStations(); ++station)
    {
        const auto mac = cell.GetStation(station)->GetMac();
        m_stations[cell.GetStation(station)->GetAddress()] = station;
        m_gaps.emplace_back(CreateObject<ExponentialRandomVariable>())
            ->SetStream(netduel::TRAFFIC + station);
        netduel::Connect<Ptr<const WifiMpdu>>(mac, "AckedMpdu", [=, this](auto mpdu) {
            if (mpdu->GetHeader().HasData())
            {
                OnDone(station);
            }
        });
        netduel::Connect<WifiMacDropReason, Ptr<const WifiMpdu>>(
            mac,
            "DroppedMpdu",
            [=, this](auto reason, auto mpdu) { OnDrop(station, reason, mpdu); });
    }
}

void
WifiTraffic::Start()
{
    for (uint32_t station = 0; station < m_cell.GetNStations(); ++station)
    {
        m_loadMbps ? Arrive(station) : Refill(station);
    }
}

void
WifiTraffic::StartCounting()
{
    m_counting = true;
}

void
WifiTraffic::Send(uint32_t station)
{
    const auto packet = Create<Packet>(m_bytes);
    packet->AddPacketTag(TimestampTag(Simulator::Now()));
    ++m_waiting[station];
    m_recording.Send(packet->GetUid(), station + 1, 0, m_bytes, "data", m_cell.GetChannel());
    m_cell.GetStation(station)->Send(packet, m_cell.GetAccessPoint()->GetAddress(), ETHER_TYPE);
}

void
WifiTraffic::Arrive(uint32_t station)
{
    Send(station);
    const double gap = m_gaps[station]->GetValue(8e-6 * m_bytes / *m_loadMbps, 0);
    Simulator::Schedule(Seconds(gap), &WifiTraffic::Arrive, this, station);
}

void
WifiTraffic::Refill(uint32_t station)
{
    for (uint32_t missing = SATURATING - m_waiting[station]; missing > 0; --missing)
    {
        Send(station);
    }
}

void
WifiTraffic::OnDone(uint32_t station)
{
    m_waiting[station] -= m_waiting[station] > 0;
    if (!m_loadMbps && !m_refills[station].IsPending())
    {
        // Later, since the MAC is in the middle of changing its queue.
        m_refills[station] =
            Simulator::Schedule(MicroSeconds(1), &WifiTraffic::Refill, this, station);
    }
}

void
WifiTraffic::OnDrop(uint32_t station, WifiMacDropReason reason, Ptr<const WifiMpdu> mpdu)
{
    if (!mpdu->GetHeader().HasData())
    {
        return;
    }
    OnDone(station);
    if (m_counting)
    {
        ++*m_dropped;
    }
    if (m_recording)
    {
        const char* fate = reason == WIFI_MAC_DROP_FAILED_ENQUEUE        ? "queue"
                           : reason == WIFI_MAC_DROP_REACHED_RETRY_LIMIT ? "retry_limit"
                                                                         : "late";
        // The access point may hold it after all, until the packets before it have come.
        Simulator::Schedule(MilliSeconds(200),
                            [=, this, uid = mpdu->GetPacket()->GetUid(), now = Simulator::Now()] {
                                m_recording.End(uid, fate, now);
                            });
    }
}

bool
WifiTraffic::Receive(Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address& source)
{
    m_recording.End(packet->GetUid(), "delivered");
    if (TimestampTag sent; m_counting && packet->PeekPacketTag(sent))
    {
        ++*m_delivered;
        ++m_byStation[m_stations.at(source)];
        *m_delays += (Simulator::Now() - sent.GetTimestamp()).GetSeconds();
    }
    return true;
}

} // namespace ns3
