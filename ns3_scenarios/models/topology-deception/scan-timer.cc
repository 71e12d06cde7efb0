#include "ns3_scenarios/models/topology-deception/scan-timer.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("ScanTimer");
NS_OBJECT_ENSURE_REGISTERED(ScanTimer);

TypeId
ScanTimer::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::ScanTimer")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<ScanTimer>()
            .AddAttribute("Reserve",
                          "The reserve holds the allowance of this time. More is spent at once.",
                          TimeValue(Seconds(30)),
                          MakeTimeAccessor(&ScanTimer::m_reserveTime),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute(
                "BurstRate",
                "The probes a second for each address that a burst takes from the reserve.",
                DoubleValue(5),
                MakeDoubleAccessor(&ScanTimer::m_burstRate),
                MakeDoubleChecker<double>(1e-3, 1e3));
    return tid;
}

void
ScanTimer::Start(Ptr<NetworkScanner> scanner, Time offset)
{
    m_scanner = scanner;
    scanner->TraceConnectWithoutContext("Token", MakeCallback(&ScanTimer::OnToken, this));
    m_bursting = true;
    Simulator::Schedule(offset, &ScanTimer::Tick, this);
}

void
ScanTimer::DoDispose()
{
    m_scanner = nullptr;
}

void
ScanTimer::SetAllowance(double rate)
{
    m_allowance = rate;
    Update();
}

void
ScanTimer::SetInterval(Time interval)
{
    m_nextBurst += interval - m_interval;
    m_interval = interval;
}

Time
ScanTimer::TakeShortestGap()
{
    return std::exchange(m_shortestGap, Time());
}

/// The answer has a few milliseconds to come back before the tick.
void
ScanTimer::CheckToken()
{
    m_confirmed = false;
    if (m_token)
    {
        m_scanner->CheckToken();
    }
    Simulator::Schedule(MilliSeconds(10), &ScanTimer::Tick, this);
}

void
ScanTimer::Tick()
{
    const Time now = Simulator::Now();
    if (m_token && !m_confirmed)
    {
        NoticeLoss();
        m_token.reset();
        m_nextBurst = now;
    }
    m_bursting = !m_token && m_nextBurst <= now;
    while (m_bursting && m_nextBurst <= now)
    {
        m_nextBurst += m_interval;
    }
    Update();
    Simulator::Schedule(MilliSeconds(990), &ScanTimer::CheckToken, this);
}

void
ScanTimer::OnToken(Ipv4Address, uint32_t token)
{
    if (m_token && m_token != token)
    {
        NoticeLoss();
    }
    m_token = token;
    m_confirmed = true;
    m_bursting = false;
    Update();
}

void
ScanTimer::NoticeLoss()
{
    NS_LOG_INFO("Notices that its token is out of date");
    if (const auto before = std::exchange(m_lastLoss, Simulator::Now()))
    {
        const Time gap = Simulator::Now() - *before;
        m_shortestGap = m_shortestGap.IsZero() ? gap : Min(m_shortestGap, gap);
    }
}

void
ScanTimer::Update()
{
    constexpr double ROUNDING = 1e-7;
    const Time now = Simulator::Now();
    m_reserve += m_saving * (now - std::exchange(m_updated, now)).GetSeconds();
    const double full = m_allowance * m_reserveTime.GetSeconds();
    const double target = m_bursting ? 0 : m_token ? std::min(m_reserve, full) : full;
    const double missing = target - m_reserve;
    m_saving = std::abs(missing) < ROUNDING * (1 + m_burstRate) ? 0
               : missing > 0                                    ? m_allowance
                                                                : -m_burstRate;
    m_scanner->SetRate(m_allowance - m_saving);
    m_nextUpdate.Cancel();
    if (m_saving != 0 && missing / m_saving <= 1) // a tick comes within a second anyway
    {
        m_nextUpdate = Simulator::Schedule(Seconds(missing / m_saving), &ScanTimer::Update, this);
    }
}

} // namespace ns3
