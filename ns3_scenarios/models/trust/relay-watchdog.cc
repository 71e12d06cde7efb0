#include "ns3_scenarios/models/trust/relay-watchdog.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"
#include "ns3/wifi-mac-header.h"
#include "ns3/wifi-phy.h"

#include <cmath>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("RelayWatchdog");
NS_OBJECT_ENSURE_REGISTERED(RelayWatchdog);

/// A short gap and an acknowledgement at the lowest rate, with room to spare.
constexpr int64_t ACK_WAIT_US = 400;

TypeId
RelayWatchdog::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::RelayWatchdog")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<RelayWatchdog>()
            .AddAttribute("ExpectedHopTime",
                          "The time from a relay's reception to its frame's end that is not late.",
                          TimeValue(MicroSeconds(3088)),
                          MakeTimeAccessor(&RelayWatchdog::m_expectedHopTime),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("DelayScale",
                          "The lateness that divides a packet's score by e.",
                          TimeValue(MilliSeconds(50)),
                          MakeTimeAccessor(&RelayWatchdog::m_delayScale),
                          MakeTimeChecker(MicroSeconds(1)))
            .AddAttribute("Timeout",
                          "How long a relay has to send a packet on.",
                          TimeValue(Seconds(1)),
                          MakeTimeAccessor(&RelayWatchdog::m_timeout),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("Window",
                          "How many of a relay's latest scores count.",
                          UintegerValue(50),
                          MakeUintegerAccessor(&RelayWatchdog::m_window),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("Prior",
                          "How many perfect scores every relay is granted.",
                          DoubleValue(2),
                          MakeDoubleAccessor(&RelayWatchdog::m_prior),
                          MakeDoubleChecker<double>(0))
            .AddAttribute("SignalWeight",
                          "The weight of the latest frame in a neighbour's mean signal.",
                          DoubleValue(0.25),
                          MakeDoubleAccessor(&RelayWatchdog::m_signalWeight),
                          MakeDoubleChecker<double>(0, 1));
    return tid;
}

void
RelayWatchdog::Install(Ptr<WifiNetDevice> device, DestinationReader reader)
{
    m_address = Mac48Address::ConvertFrom(device->GetAddress());
    m_reader = reader;
    using Frame = Ptr<const Packet>;
    device->GetPhy()->TraceConnectWithoutContext(
        "MonitorSnifferRx",
        Callback<void, Frame, uint16_t, WifiTxVector, MpduInfo, SignalNoiseDbm, uint16_t>(
            [self = Ptr(this)](Frame frame, auto, const auto&, auto, SignalNoiseDbm power, auto) {
                self->Hear(frame, power.signal);
            }));
    device->GetPhy()->TraceConnectWithoutContext(
        "PhyTxBegin",
        Callback<void, Frame, double>(
            [self = Ptr(this)](Frame frame, auto) { self->Hear(frame, {}); }));
}

void
RelayWatchdog::Hear(Ptr<const Packet> frame, std::optional<double> signalDbm)
{
    WifiMacHeader header;
    frame->PeekHeader(header);
    const auto before = std::exchange(m_unacknowledged, {});
    if (header.IsAck() && before && before->from == header.GetAddr1() &&
        Simulator::Now() <= before->ackDue)
    {
        Await(before->to, before->packet);
    }
    if (!header.IsData())
    {
        return;
    }
    const auto from = header.GetAddr2();
    if (signalDbm)
    {
        double& mean = m_ratings[from].signalDbm;
        mean = std::isnan(mean) ? *signalDbm : std::lerp(mean, *signalDbm, m_signalWeight);
    }
    const auto awaited = m_awaited.find({from, frame->GetUid()});
    if (awaited != m_awaited.end() && awaited->second)
    {
        const Time late = Simulator::Now() - *awaited->second - m_expectedHopTime;
        Score(from, RelayScores::Rate(late, m_delayScale));
        ++m_ratings[from].forwarded;
        awaited->second.reset();
    }
    const auto to = header.GetAddr1();
    if (const auto destination = m_reader(frame);
        destination && to != *destination && to != m_address && !to.IsGroup())
    {
        // Its own frame has only just begun.
        const Time due = signalDbm ? Simulator::Now() + MicroSeconds(ACK_WAIT_US) : Time::Max();
        m_unacknowledged = {from, to, frame->GetUid(), due};
    }
}

void
RelayWatchdog::Await(Mac48Address relay, uint64_t packet)
{
    // A sender that missed the acknowledgement sends the frame again, which is no new packet.
    if (!m_awaited.try_emplace({relay, packet}, Simulator::Now()).second)
    {
        return;
    }
    Simulator::Schedule(m_timeout, [=, this] {
        if (m_awaited.extract({relay, packet}).mapped())
        {
            Score(relay, 0);
            ++m_ratings[relay].missed;
        }
    });
}

void
RelayWatchdog::Score(Mac48Address relay, double score)
{
    NS_LOG_INFO(m_address << " scores " << relay << " with " << score);
    auto& rating = m_ratings[relay];
    rating.scores.Add(score, m_window);
    rating.trust = rating.scores.GetTrust(m_prior);
}

const RelayWatchdog::Rating&
RelayWatchdog::GetRating(Mac48Address neighbour) const
{
    static const Rating stranger;
    const auto found = m_ratings.find(neighbour);
    return found == m_ratings.end() ? stranger : found->second;
}

} // namespace ns3
