#include "leach-network.h"

#include "leach-base-station.h"
#include "leach-sensor.h"
#include "ns3_scenarios/models/energy/cc2420-energy-model.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("LeachNetwork");
NS_OBJECT_ENSURE_REGISTERED(LeachNetwork);

TypeId
LeachNetwork::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::LeachNetwork")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<LeachNetwork>()
            .AddAttribute("Protocol",
                          "Who forms the clusters, if anyone.",
                          EnumValue(LeachProtocol::LEACH),
                          MakeEnumAccessor<LeachProtocol>(&LeachNetwork::m_protocol),
                          MakeEnumChecker(LeachProtocol::LEACH,
                                          "leach",
                                          LeachProtocol::LEACH_C,
                                          "leach-c",
                                          LeachProtocol::DIRECT,
                                          "direct",
                                          LeachProtocol::SEP,
                                          "sep",
                                          LeachProtocol::DEEC,
                                          "deec",
                                          LeachProtocol::HEED,
                                          "heed",
                                          LeachProtocol::PEGASIS,
                                          "pegasis",
                                          LeachProtocol::ROBUST,
                                          "robust"))
            .AddAttribute("HeadShare",
                          "The share of sensors that lead in a round.",
                          DoubleValue(0.05),
                          MakeDoubleAccessor(&LeachNetwork::m_headShare),
                          MakeDoubleChecker<double>(1e-4, 1))
            .AddAttribute("ClusterRange",
                          "Under HEED, the metres within which a sensor looks for a head.",
                          DoubleValue(25),
                          MakeDoubleAccessor(&LeachNetwork::m_clusterRange),
                          MakeDoubleChecker<double>(1e-3))
            .AddAttribute("ExpectedRounds",
                          "Under DEEC, the round at which the field is expected to be empty.",
                          DoubleValue(2000),
                          MakeDoubleAccessor(&LeachNetwork::m_expectedRounds),
                          MakeDoubleChecker<double>(1))
            .AddAttribute("MessageBytes",
                          "The size of a reading, and of an aggregate.",
                          UintegerValue(250),
                          MakeUintegerAccessor(&LeachNetwork::m_messageBytes),
                          MakeUintegerChecker<uint32_t>(8, 255 * LeachFrame::MAX_BODY_BYTES))
            .AddAttribute("PeriodsPerRound",
                          "Readings that each sensor makes between two set-ups.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&LeachNetwork::m_periodsPerRound),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("TargetRxPower",
                          "After set-up, frames are sent just loud enough to arrive at this dBm.",
                          DoubleValue(-85),
                          MakeDoubleAccessor(&LeachNetwork::m_targetDbm),
                          MakeDoubleChecker<double>())
            .AddTraceSource("RoundEnd",
                            "A round, counted from 0, is over and its deaths are known.",
                            MakeTraceSourceAccessor(&LeachNetwork::m_roundEndTrace),
                            "ns3::LeachNetwork::RoundCallback")
            .AddTraceSource("ReadingProgress",
                            "A reading is made or moves on: how it ends if nothing more happens.",
                            MakeTraceSourceAccessor(&LeachNetwork::m_progressTrace),
                            "ns3::LeachNetwork::FateCallback")
            .AddTraceSource("ReadingFate",
                            "How a reading ended: once for each, at the end of its period.",
                            MakeTraceSourceAccessor(&LeachNetwork::m_fateTrace),
                            "ns3::LeachNetwork::FateCallback");
    return tid;
}

LeachNetwork::LeachNetwork() = default;
LeachNetwork::~LeachNetwork() = default;

void
LeachNetwork::DoDispose()
{
    m_sensors.clear();
    m_base = nullptr;
    m_mobility.clear();
    m_loss = nullptr;
    m_election.Nullify();
}

void
LeachNetwork::Start(std::vector<Ptr<LeachSensor>> sensors,
                    Ptr<LeachBaseStation> base,
                    Ptr<PropagationLossModel> loss)
{
    NS_ABORT_MSG_IF(sensors.empty(), "a LEACH field needs a sensor");
    m_sensors = std::move(sensors);
    m_base = base;
    m_loss = loss;
    m_readings.resize(m_sensors.size());
    m_mobility = {base->GetNode()->GetObject<MobilityModel>()};
    std::vector<bool> watched;
    std::vector<double> xs;
    std::vector<double> ys;
    for (const auto& sensor : m_sensors)
    {
        watched.push_back(sensor->IsWatched());
        m_meanBattery += sensor->GetRemainingEnergy() / m_sensors.size();
        m_largestBattery = std::max(m_largestBattery, sensor->GetRemainingEnergy());
        m_mobility.push_back(sensor->GetNode()->GetObject<MobilityModel>());
        xs.push_back(m_mobility.back()->GetPosition().x);
        ys.push_back(m_mobility.back()->GetPosition().y);
    }
    m_diagonal = std::hypot(std::ranges::max(xs) - std::ranges::min(xs),
                            std::ranges::max(ys) - std::ranges::min(ys));
    m_timetable.emplace(m_protocol, watched, m_messageBytes);
    for (LeachId id = 0; id < m_sensors.size(); ++id)
    {
        m_sensors[id]->Enrol(this, id);
    }
    m_base->Enrol(this);
    Simulator::ScheduleNow(&LeachNetwork::BeginRound, this, 0);
}

void
LeachNetwork::SetElection(ElectionCallback election)
{
    m_election = election;
}

int64_t
LeachNetwork::AssignStreams(int64_t stream)
{
    int64_t used = m_base->AssignStreams(stream);
    for (const auto& sensor : m_sensors)
    {
        used += sensor->AssignStreams(stream + used);
    }
    return used;
}

void
LeachNetwork::BeginRound(uint32_t round)
{
    NS_LOG_INFO("Round " << round << " begins");
    m_round = round;
    m_roundStart = Simulator::Now();
    std::vector<bool> heads(m_sensors.size());
    if (m_protocol == LeachProtocol::LEACH && !m_election.IsNull())
    {
        heads = m_election(m_round);
        NS_ABORT_MSG_IF(heads.size() != m_sensors.size(), "an election needs a flag per sensor");
    }
    else if (m_protocol == LeachProtocol::LEACH || m_protocol == LeachProtocol::SEP ||
             m_protocol == LeachProtocol::DEEC || m_protocol == LeachProtocol::ROBUST)
    {
        std::transform(m_sensors.begin(), m_sensors.end(), heads.begin(), [](const auto& sensor) {
            return sensor->Volunteer();
        });
    }
    for (LeachId id = 0; id < m_sensors.size(); ++id)
    {
        m_sensors[id]->BeginRound(heads[id]);
    }
    m_base->BeginRound();
    m_period = 0;
    Simulator::Schedule(m_timetable->setUp, &LeachNetwork::BeginPeriod, this);
}

void
LeachNetwork::BeginPeriod()
{
    for (const auto& sensor : m_sensors)
    {
        sensor->BeginPeriod(m_period);
    }
    m_base->BeginPeriod();
    Simulator::Schedule(m_timetable->period, &LeachNetwork::EndPeriod, this);
}

void
LeachNetwork::EndPeriod()
{
    for (LeachId id = 0; id < m_sensors.size(); ++id)
    {
        if (const auto reading = std::exchange(m_readings[id], std::nullopt))
        {
            m_fateTrace(id, reading->fate, reading->tainted);
        }
    }
    if (++m_period < m_periodsPerRound && UpdateAlive() > 0)
    {
        BeginPeriod();
        return;
    }
    const uint32_t alive = UpdateAlive();
    m_roundEndTrace(m_round);
    if (alive > 0)
    {
        // As an event of its own, so that a listener can stop the simulator between rounds.
        Simulator::ScheduleNow(&LeachNetwork::BeginRound, this, m_round + 1);
    }
}

void
LeachNetwork::NoteFate(LeachReadingsTag::Reading reading, LeachFate fate)
{
    m_readings[reading.sensor] = Pending{fate, reading.tainted != 0};
    m_progressTrace(reading.sensor, fate, reading.tainted != 0);
}

uint32_t
LeachNetwork::UpdateAlive()
{
    return std::ranges::count_if(m_sensors, &LeachSensor::UpdateAlive);
}

Ptr<MobilityModel>
LeachNetwork::GetMobility(LeachId node) const
{
    return m_mobility.at(static_cast<uint16_t>(node + 1));
}

double
LeachNetwork::GetDistance(LeachId from, LeachId to) const
{
    return to == LEACH_EVERYONE ? m_diagonal : GetMobility(from)->GetDistanceFrom(GetMobility(to));
}

int
LeachNetwork::ChoosePower(LeachId from, LeachId to) const
{
    const double gainDb = m_loss->CalcRxPower(0, GetMobility(from), GetMobility(to));
    return Cc2420EnergyModel::GetLevel(m_targetDbm - gainDb).dbm;
}

const std::vector<Ptr<LeachSensor>>&
LeachNetwork::GetSensors() const
{
    return m_sensors;
}

Ptr<LeachBaseStation>
LeachNetwork::GetBaseStation() const
{
    return m_base;
}

const LeachTimetable&
LeachNetwork::GetTimetable() const
{
    return *m_timetable;
}

LeachProtocol
LeachNetwork::GetProtocol() const
{
    return m_protocol;
}

double
LeachNetwork::GetHeadShare() const
{
    return m_headShare;
}

double
LeachNetwork::GetClusterRange() const
{
    return m_clusterRange;
}

double
LeachNetwork::GetMeanBattery() const
{
    return m_meanBattery;
}

double
LeachNetwork::GetLargestBattery() const
{
    return m_largestBattery;
}

double
LeachNetwork::GetExpectedMeanEnergy() const
{
    return m_meanBattery * std::max(0.0, 1 - m_round / m_expectedRounds);
}

uint32_t
LeachNetwork::GetPeriodsPerRound() const
{
    return m_periodsPerRound;
}

Time
LeachNetwork::GetTimeInRound() const
{
    return Simulator::Now() - m_roundStart;
}

uint32_t
LeachNetwork::GetRound() const
{
    return m_round;
}

} // namespace ns3
