#include "leach-base-station.h"

#include "pegasis-chain.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <cstring>
#include <numeric>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("LeachBaseStation");
NS_OBJECT_ENSURE_REGISTERED(LeachBaseStation);

TypeId
LeachBaseStation::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::LeachBaseStation")
            .SetParent<Application>()
            .SetGroupName("Netduel")
            .AddConstructor<LeachBaseStation>()
            .AddTraceSource("Aggregate",
                            "A whole aggregate arrived: its sender, how many readings "
                            "it holds, and how many of them were altered.",
                            MakeTraceSourceAccessor(&LeachBaseStation::m_aggregateTrace),
                            "ns3::LeachBaseStation::AggregateCallback");
    return tid;
}

LeachBaseStation::LeachBaseStation()
    : m_random(CreateObject<UniformRandomVariable>())
{
}

void
LeachBaseStation::DoDispose()
{
    std::ranges::for_each(m_radios, &SensorRadio::Dispose);
    m_network->Dispose();
    m_network = nullptr;
    Application::DoDispose();
}

void
LeachBaseStation::InstallRadios(Ptr<SpectrumChannel> medium)
{
    for (uint8_t i = 0; i <= LeachTimetable::CLUSTER_CHANNELS; ++i)
    {
        const auto radio = m_radios.emplace_back(CreateObject<SensorRadio>());
        radio->Install(GetNode(), medium, static_cast<uint16_t>(LEACH_BASE + 1));
        radio->Tune(LeachTimetable::COMMON_CHANNEL + i);
        radio->SetReceiveCallback(MakeCallback(&LeachBaseStation::OnReceive, this));
    }
    m_radios.front()->Listen();
}

int64_t
LeachBaseStation::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    int64_t used = 1;
    for (const auto& radio : m_radios)
    {
        used += radio->AssignStreams(stream + used);
    }
    return used;
}

void
LeachBaseStation::Enrol(Ptr<LeachNetwork> network)
{
    m_network = network;
    m_reassembler.emplace(network->GetTimetable().fragments, network->GetTimetable().slot);
}

void
LeachBaseStation::BeginRound()
{
    const LeachProtocol protocol = m_network->GetProtocol();
    const std::size_t merged =
        std::accumulate(m_readingsByHead.begin(),
                        m_readingsByHead.end(),
                        std::size_t{0},
                        [](std::size_t sum, const auto& head) { return sum + head.second; });
    const bool isBroken = m_hasStrays || m_statuses.empty() ||
                          merged != m_statuses.size() * m_network->GetPeriodsPerRound();
    if (protocol == LeachProtocol::PEGASIS && isBroken)
    {
        Broadcast(Time(), {LeachFrame::REBUILD}, SensorRadio::Access::SLOT);
    }
    if (protocol == LeachProtocol::LEACH_C || (protocol == LeachProtocol::PEGASIS && isBroken))
    {
        m_statuses.clear();
        Simulator::ScheduleWithContext(GetNode()->GetId(),
                                       m_network->GetTimetable().GetAssignmentTime(0),
                                       &LeachBaseStation::BroadcastList,
                                       this);
    }
    else if (protocol != LeachProtocol::DIRECT)
    {
        m_radios.front()->Sleep(); // It has nothing to hear in this set-up.
    }
    if (protocol == LeachProtocol::ROBUST)
    {
        BroadcastReceipts();
    }
    m_readingsByHead.clear();
    m_hasStrays = false;
}

void
LeachBaseStation::Broadcast(Time delay, const LeachFrame& frame, SensorRadio::Access access)
{
    Simulator::ScheduleWithContext(
        GetNode()->GetId(),
        delay,
        &SensorRadio::Send,
        m_radios.front(),
        SensorRadio::Frame{SensorRadio::BROADCAST, frame.ToPacket(), access, 0});
}

void
LeachBaseStation::BroadcastReceipts()
{
    std::map<LeachId, uint16_t> perPeriod;
    for (const auto& [head, readings] : m_readingsByHead)
    {
        perPeriod[head] = std::lround(1.0 * readings / m_network->GetPeriodsPerRound());
    }
    for (const auto& frame : LeachFrame::MakeReceipts(perPeriod))
    {
        Broadcast(Time(), frame, SensorRadio::Access::CSMA);
    }
}

void
LeachBaseStation::BeginPeriod()
{
    m_radios.front()->Listen();
}

void
LeachBaseStation::ExpectAggregate(uint8_t channel)
{
    const auto& timetable = m_network->GetTimetable();
    const std::size_t i = channel - LeachTimetable::COMMON_CHANNEL;
    ++m_expected[i];
    m_radios[i]->Listen();
    Simulator::Schedule(timetable.slot * timetable.fragments, [this, i] {
        if (--m_expected[i] == 0)
        {
            m_radios[i]->Sleep();
        }
    });
}

std::vector<LeachId>
LeachBaseStation::MakeList()
{
    const uint32_t sensors = m_network->GetTimetable().sensors;
    if (m_network->GetProtocol() == LeachProtocol::PEGASIS)
    {
        auto chain =
            PegasisFormChain(m_statuses, GetNode()->GetObject<MobilityModel>()->GetPosition());
        chain.resize(sensors, LEACH_BASE);
        return chain;
    }
    const uint32_t heads = std::max(1L, std::lround(m_network->GetHeadShare() * sensors));
    const auto chosen = LeachFormClusters(m_statuses, heads, *m_random);
    std::vector<LeachId> headOf(sensors, LEACH_BASE);
    for (std::size_t i = 0; i < chosen.size(); ++i)
    {
        headOf[m_statuses[i].sensor] = chosen[i];
    }
    return headOf;
}

void
LeachBaseStation::BroadcastList()
{
    const auto& timetable = m_network->GetTimetable();
    const auto list = MakeList();
    for (uint32_t i = 0; i < timetable.assignmentFrames; ++i)
    {
        LeachFrame frame{LeachFrame::ASSIGNMENT};
        frame.value = i * timetable.idsPerFrame;
        const uint32_t end = std::min(timetable.sensors, frame.value + timetable.idsPerFrame);
        for (uint32_t id = frame.value; id < end; ++id)
        {
            frame.AppendId(list[id], timetable.idBytes);
        }
        Broadcast(timetable.GetAssignmentTime(i) - timetable.GetAssignmentTime(0),
                  frame,
                  SensorRadio::Access::SLOT);
    }
}

void
LeachBaseStation::OnReceive(uint16_t address, Ptr<Packet> payload)
{
    const LeachId sender = address - 1;
    const auto& timetable = m_network->GetTimetable();
    if (sender >= timetable.sensors)
    {
        return;
    }
    const auto frame = LeachFrame::Parse(payload);
    if (float status[3]; frame.type == LeachFrame::STATUS && frame.body.size() == sizeof(status))
    {
        std::memcpy(status, frame.body.data(), sizeof(status));
        m_statuses.push_back({sender, status[0], status[1], status[2], !timetable.watched[sender]});
    }
    else if (LeachReadingsTag tag;
             (frame.type == LeachFrame::DATA || frame.type == LeachFrame::AGGREGATE) &&
             m_reassembler->Add(sender, frame) && payload->PeekPacketTag(tag))
    {
        uint32_t tainted = 0;
        for (const auto& reading : tag.readings)
        {
            m_network->NoteFate(reading, LeachFate::DELIVERED);
            tainted += reading.tainted;
        }
        m_hasStrays |= frame.type == LeachFrame::DATA;
        if (frame.type == LeachFrame::AGGREGATE)
        {
            m_readingsByHead[sender] += frame.value;
            NS_LOG_INFO("Has the aggregate of sensor " << sender);
            m_aggregateTrace(sender, frame.value, tainted);
        }
    }
}

} // namespace ns3
