#include "ns3_scenarios/models/topology-deception/network-scanner.h"

#include "ns3/boolean.h"
#include "ns3/log.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("NetworkScanner");
NS_OBJECT_ENSURE_REGISTERED(NetworkScanner);

TypeId
NetworkScanner::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::NetworkScanner")
            .SetParent<Application>()
            .SetGroupName("Netduel")
            .AddConstructor<NetworkScanner>()
            .AddAttribute("FirstAddress",
                          "Of the pool.",
                          Ipv4AddressValue("10.9.0.1"),
                          MakeIpv4AddressAccessor(&NetworkScanner::m_firstAddress),
                          MakeIpv4AddressChecker())
            .AddAttribute("PoolSize",
                          "The number of addresses to scan.",
                          UintegerValue(32),
                          MakeUintegerAccessor(&NetworkScanner::m_poolSize),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("Sweep",
                          "Probe in order and evenly spaced, not at random as a Poisson process.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&NetworkScanner::m_sweeps),
                          MakeBooleanChecker())
            .AddAttribute("ExaminationTime",
                          "How long each answer holds the scan up before the token is asked for. "
                          "With 0, answers are examined beside the scan, as fast as packets go.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&NetworkScanner::m_examinationTime),
                          MakeTimeChecker(Seconds(0)))
            .AddTraceSource("Probe",
                            "The scan sends a probe.",
                            MakeTraceSourceAccessor(&NetworkScanner::m_probeTrace),
                            "ns3::TracedValueCallback::Void")
            .AddTraceSource("Mapped",
                            "A trace has reached its target.",
                            MakeTraceSourceAccessor(&NetworkScanner::m_mappedTrace),
                            "ns3::NetworkScanner::MappedCallback")
            .AddTraceSource("Token",
                            "A token has arrived, which may be out of date already.",
                            MakeTraceSourceAccessor(&NetworkScanner::m_tokenTrace),
                            "ns3::NetworkScanner::TokenCallback")
            .AddTraceSource("Decoy",
                            "An address has turned out to be a decoy.",
                            MakeTraceSourceAccessor(&NetworkScanner::m_decoyTrace),
                            "ns3::NetworkScanner::DecoyCallback");
    return tid;
}

void
NetworkScanner::SetRate(double rate)
{
    if (std::exchange(m_rate, rate) == rate)
    {
        return;
    }
    m_inStep = false;
    if (m_scanning)
    {
        m_next.Cancel();
        ScheduleProbe();
    }
}

void
NetworkScanner::Strike()
{
    if (m_loot)
    {
        m_port->Reply(*m_loot, {DeceptionHeader::STRIKE, m_loot->message.GetValue()});
    }
}

void
NetworkScanner::CheckToken()
{
    if (m_loot)
    {
        m_port->Reply(*m_loot, DeceptionHeader::VERIFY);
    }
}

int64_t
NetworkScanner::AssignStreams(int64_t stream)
{
    m_gap->SetStream(stream);
    m_target->SetStream(stream + 1);
    return 2;
}

void
NetworkScanner::StartApplication()
{
    m_port.emplace(GetNode(),
                   DeceptionPort::SCANNER,
                   std::bind_front(&NetworkScanner::Receive, this));
    ScheduleProbe();
}

void
NetworkScanner::StopApplication()
{
    m_scanning = false;
    m_next.Cancel();
}

void
NetworkScanner::ScheduleProbe()
{
    m_scanning = true;
    if (m_rate > 0)
    {
        const double mean = 1 / (m_rate * m_poolSize);
        double gap = m_sweeps ? mean : m_gap->GetValue(mean, 0);
        if (m_sweeps && !std::exchange(m_inStep, true))
        {
            gap *= m_target->GetValue(); // or it would keep in step with round-numbered flips
        }
        m_next =
            Simulator::Schedule(NanoSeconds(std::llround(gap * 1e9)), &NetworkScanner::Probe, this);
    }
}

void
NetworkScanner::Probe()
{
    const uint32_t index =
        m_sweeps ? m_probes++ % m_poolSize : m_target->GetInteger(0, m_poolSize - 1);
    m_probeTrace();
    m_port->Send(DeceptionHeader::PROBE,
                 Ipv4Address(m_firstAddress.Get() + index),
                 DeceptionPort::SERVICE);
    ScheduleProbe();
}

void
NetworkScanner::Receive(const DeceptionPort::Datagram& datagram)
{
    const auto kind = datagram.message.GetKind();
    if (kind == DeceptionHeader::ALIVE && m_scanning)
    {
        Examine(datagram.source);
    }
    else if (kind == DeceptionHeader::TOKEN)
    {
        m_loot = datagram;
        m_tokenTrace(datagram.source, datagram.message.GetValue());
    }
    else if (kind == DeceptionHeader::REFUSAL)
    {
        NS_LOG_INFO("Finds that " << datagram.source << " is a decoy");
        m_decoyTrace(datagram.source);
    }
}

void
NetworkScanner::Examine(Ipv4Address target)
{
    Tracer& tracer = GetIdleTracer();
    tracer.target = target;
    tracer.routers.clear();
    TraceNextHop(tracer);
    if (!m_examinationTime.IsZero())
    {
        m_scanning = false;
        m_next.Cancel();
        m_next = Simulator::Schedule(m_examinationTime,
                                     &NetworkScanner::FinishExamination,
                                     this,
                                     target);
    }
}

NetworkScanner::Tracer&
NetworkScanner::GetIdleTracer()
{
    for (auto& tracer : m_tracers)
    {
        if (tracer.busyUntil <= Simulator::Now())
        {
            return tracer;
        }
    }
    Tracer& tracer = m_tracers.emplace_back();
    tracer.port.emplace(GetNode(),
                        DeceptionPort::SCANNER + m_tracers.size(),
                        [this, &tracer](const auto&) { FinishTrace(tracer); });
    tracer.port->OnTimeExceeded([this, &tracer](Ipv4Address router) {
        tracer.routers.push_back(router);
        TraceNextHop(tracer);
    });
    return tracer;
}

void
NetworkScanner::TraceNextHop(Tracer& tracer)
{
    tracer.busyUntil = Simulator::Now() + MilliSeconds(1000); // then the target counts as gone
    tracer.port->Send(DeceptionHeader::TRACE,
                      tracer.target,
                      DeceptionPort::SERVICE,
                      tracer.routers.size() + 1);
}

void
NetworkScanner::FinishTrace(Tracer& tracer)
{
    tracer.busyUntil = Simulator::Now();
    NS_LOG_INFO("Has mapped the path to " << tracer.target);
    m_mappedTrace(tracer.target, tracer.routers);
    if (m_examinationTime.IsZero())
    {
        m_port->Send(DeceptionHeader::VERIFY, tracer.target, DeceptionPort::SERVICE);
    }
}

void
NetworkScanner::FinishExamination(Ipv4Address target)
{
    m_port->Send(DeceptionHeader::VERIFY, target, DeceptionPort::SERVICE);
    ScheduleProbe();
}

} // namespace ns3
