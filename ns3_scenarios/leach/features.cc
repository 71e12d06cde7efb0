#include "features.h"

#include "ns3_scenarios/connect.h"

namespace ns3
{

using netduel::Connect;
using enum netduel::FeatureLog::Observer;
using enum netduel::FeatureLog::Summary;

namespace
{

/// The start of the names of the features that count a message of the set-up.
const std::map<LeachFrame::Type, std::string> SET_UP_MESSAGES{
    {LeachFrame::ADVERTISE, "advertisements"},
    {LeachFrame::JOIN, "joins"},
    {LeachFrame::SCHEDULE, "schedules"}};

} // namespace

LeachFeatures::LeachFeatures(netduel::Recording& recording,
                             Ptr<LeachNetwork> network,
                             std::size_t account,
                             std::string attack)
    : m_recording(recording),
      m_network(network),
      m_account(account),
      m_spentBefore(network->GetSensors().size()),
      m_wasAlive(network->GetSensors().size(), true)
{
    Declare();
    for (const auto& sensor : network->GetSensors())
    {
        const LeachId id = sensor->GetId();
        Connect<LeachId, const LeachFrame&>(sensor, "Tx", [=, this](auto to, const auto& frame) {
            OnSent(id, to, frame);
        });
        Connect<LeachId, const LeachFrame&>(sensor, "Rx", [=, this](auto, const auto& frame) {
            OnReceived(id, frame);
        });
        if (sensor->GetAttack())
        {
            Connect<>(sensor->GetAttack(), "Act", [=, this] { m_recording.Label(id, attack); });
        }
    }
}

void
LeachFeatures::Declare()
{
    auto& r = m_recording;
    r.AddFeature("is_head", SUM, NEIGHBOURS, "1 if the sensor led a cluster (Is_CH).");
    r.AddFeature("distance_to_head_m",
                 SUM,
                 NODE,
                 "From a member to its head, and otherwise 0 (Dist_To_CH).");
    r.AddFeature("advertisements_sent", SUM, NEIGHBOURS, "Advertisements sent (ADV_S).");
    r.AddFeature("advertisements_received", SUM, NODE, "Advertisements received (ADV_R).");
    r.AddFeature("joins_sent", SUM, NEIGHBOURS, "Requests to join that were sent (JOIN_S).");
    r.AddFeature("joins_received", SUM, NODE, "Requests to join that were received (JOIN_R).");
    r.AddFeature("schedules_sent", SUM, NEIGHBOURS, "Frames of a schedule sent (SCH_S).");
    r.AddFeature("schedules_received", SUM, NODE, "Frames of a schedule received (SCH_R).");
    r.AddFeature("data_sent", SUM, NEIGHBOURS, "Data messages sent to another sensor (DATA_S).");
    r.AddFeature("data_received", SUM, NODE, "Data messages whose last frame arrived (DATA_R).");
    r.AddFeature("data_sent_to_base",
                 SUM,
                 BASE_STATION,
                 "Data messages sent to the base station (Data_Sent_To_BS).");
    r.AddFeature("readings_sent_to_base",
                 SUM,
                 BASE_STATION,
                 "The readings that those messages say they hold.");
    r.AddFeature("head_distance_to_base_m",
                 SUM,
                 BASE_STATION,
                 "From a head to the base station, and otherwise 0 (dist_CH_To_BS).");
    r.AddFeature("energy_j", SUM, NODE, "The energy spent in the round (Expaned Energy).");
    r.AddFeature("slot", MAX, NEIGHBOURS, "The slot in which the sensor begins to send (Rank).");
    r.AddFeature("channel", MAX, NEIGHBOURS, "The channel on which it sends (send_code).");
    r.AddFeature("head", MAX, NOBODY, "The node that led the sensor's cluster (who CH).");
    r.AddFeature("is_attacker", MAX, NOBODY, "1 for an attacker, also while it does not attack.");
}

bool
LeachFeatures::EndsMessage(const LeachFrame& frame) const
{
    return (frame.type == LeachFrame::DATA || frame.type == LeachFrame::AGGREGATE) &&
           frame.index + 1U == m_network->GetTimetable().fragments;
}

void
LeachFeatures::OnSent(LeachId id, LeachId to, const LeachFrame& frame)
{
    if (SET_UP_MESSAGES.contains(frame.type))
    {
        m_recording.Observe(id, SET_UP_MESSAGES.at(frame.type) + "_sent");
    }
    else if (EndsMessage(frame) && to == LEACH_BASE)
    {
        m_recording.Observe(id, "data_sent_to_base");
        m_recording.Observe(id, "readings_sent_to_base", frame.value);
    }
    else if (EndsMessage(frame))
    {
        m_recording.Observe(id, "data_sent");
    }
}

void
LeachFeatures::OnReceived(LeachId id, const LeachFrame& frame)
{
    if (SET_UP_MESSAGES.contains(frame.type))
    {
        m_recording.Observe(id, SET_UP_MESSAGES.at(frame.type) + "_received");
    }
    else if (EndsMessage(frame))
    {
        m_recording.Observe(id, "data_received");
    }
}

void
LeachFeatures::ObserveCluster(LeachId id)
{
    const auto& turn = m_network->GetSensors()[id]->GetAssignment();
    if (turn.role == LeachAssignment::HEAD)
    {
        m_recording.Observe(id, "is_head");
        m_recording.Observe(id, "head", id);
        m_recording.Observe(id, "head_distance_to_base_m", m_network->GetDistance(id, LEACH_BASE));
    }
    else if (turn.addressee != LEACH_BASE)
    {
        m_recording.Observe(id, "head", turn.addressee);
        m_recording.Observe(id, "distance_to_head_m", m_network->GetDistance(id, turn.addressee));
    }
    m_recording.Observe(id, "slot", turn.slot);
    m_recording.Observe(id, "channel", turn.channel);
}

void
LeachFeatures::EndRound()
{
    for (const auto& sensor : m_network->GetSensors())
    {
        const LeachId id = sensor->GetId();
        if (!m_wasAlive[id])
        {
            continue;
        }
        const auto& battery = sensor->GetBatteries()[m_account];
        const double spent = std::min(battery->GetDemand(), battery->GetInitialEnergy());
        m_recording.Observe(id, "energy_j", spent - std::exchange(m_spentBefore[id], spent));
        m_recording.Observe(id, "is_attacker", bool(sensor->GetAttack()));
        // One that died in the set-up still has the last round's place.
        if ((m_wasAlive[id] = sensor->UpdateAlive()))
        {
            ObserveCluster(id);
        }
    }
    m_recording.EndWindow();
}

} // namespace ns3
