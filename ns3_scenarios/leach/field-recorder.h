// Tells a Recording of a sensor field's readings, clusters, deaths and jammers.

#ifndef NETDUEL_LEACH_FIELD_RECORDER_H
#define NETDUEL_LEACH_FIELD_RECORDER_H

#include "ns3_scenarios/models/jammer/jammer.h"
#include "ns3_scenarios/models/leach/leach-base-station.h"
#include "ns3_scenarios/models/leach/leach-sensor.h"
#include "ns3_scenarios/recording.h"

namespace ns3
{

/// The sensors must be the first nodes, so that their ids are ns-3's too. It follows the Death
/// traces, because a call of UpdateAlive() could change the results.
class LeachFieldRecorder
{
  public:
    using Recording = netduel::Recording;

    LeachFieldRecorder(Recording& recording,
                       Ptr<LeachNetwork> network,
                       std::span<const char* const> fates)
        : m_recording(recording),
          m_network(network),
          m_fates(fates)
    {
        network->TraceConnectWithoutContext("ReadingProgress",
                                            MakeCallback(&LeachFieldRecorder::OnProgress, this));
        network->TraceConnectWithoutContext("ReadingFate",
                                            MakeCallback(&LeachFieldRecorder::OnFate, this));
        for (const auto& sensor : network->GetSensors())
        {
            sensor->TraceConnectWithoutContext("Death",
                                               MakeCallback(&LeachFieldRecorder::OnDeath, this));
        }
        Simulator::ScheduleNow([this] { ShowRoles(); }); // by then the attacks are installed
        recording.SetRole(m_base, Recording::SINK, "base station");
    }

    /// Call it before the jammer's first burst.
    void Watch(Ptr<Jammer> jammer, uint32_t node)
    {
        m_recording.SetRole(node, Recording::ATTACKER, "jammer");
        jammer->TraceConnectWithoutContext(
            "Burst",
            Callback<void, uint32_t>(
                [=, this, length = jammer->GetBurstLength()](uint32_t channel) {
                    m_recording.Jam(node, channel, length);
                    m_jammedUntil.at(channel) = Simulator::Now() + length;
                }));
    }

  private:
    struct Sensor
    {
        bool leads{false};
        std::optional<uint32_t> head;
        std::optional<Time> died;
    };

    struct Reading
    {
        LeachId holder;
        Time made;
        Time changed;
        bool altered{false};
        bool jammed{false};
        bool rejected{false};
    };

    const LeachAssignment& GetAssignment(LeachId id) const
    {
        return m_network->GetSensors()[id]->GetAssignment();
    }

    void ShowRoles()
    {
        for (LeachId id = 0; id < m_sensors.size(); ++id)
        {
            ShowRole(id);
        }
    }

    void ShowRole(LeachId id)
    {
        const auto sensor = m_network->GetSensors()[id];
        if (sensor->IsWatched() || sensor->GetAttack())
        {
            m_recording.SetRole(id, Recording::ATTACKER, "malicious sensor");
        }
        else if (m_sensors[id].leads)
        {
            m_recording.SetRole(id, Recording::HEAD, "cluster head");
        }
        else
        {
            m_recording.SetRole(id, Recording::PLAIN, "sensor");
        }
    }

    void Join(LeachId id, std::optional<uint32_t> head)
    {
        if (std::exchange(m_sensors[id].head, head) != head)
        {
            m_recording.Join(id, head);
        }
    }

    void OnDeath(LeachId id)
    {
        m_sensors[id].died = Simulator::Now();
        m_recording.SetRole(id, Recording::DEAD, "dead");
        Join(id, {});
    }

    void Begin(LeachId id)
    {
        if (const uint32_t round = m_network->GetRound() + 1;
            std::exchange(m_round, round) != round)
        {
            m_recording.Note("Round " + std::to_string(round));
        }
        const auto& assignment = GetAssignment(id);
        const bool leads = assignment.role == LeachAssignment::HEAD;
        if (std::exchange(m_sensors[id].leads, leads) != leads)
        {
            ShowRole(id);
        }
        const bool isMember = assignment.addressee != LEACH_BASE;
        Join(id, isMember ? std::optional<uint32_t>(assignment.addressee) : std::nullopt);
        m_readings[id] = {id, Simulator::Now(), Simulator::Now()};
        const auto kind = m_network->GetSensors()[id]->IsWatched() ? "watched" : "reading";
        m_recording.Send(id, id, m_base, m_network->GetTimetable().messageBytes, kind);
    }

    /// `fate` is how the reading ends if nothing more happens to it, which says where it is.
    void OnProgress(LeachId id, LeachFate fate, bool tainted)
    {
        if (fate == LeachFate::SENDER_DIED)
        {
            Begin(id);
            return;
        }
        auto& reading = m_readings[id];
        reading.changed = Simulator::Now();
        if (std::exchange(reading.altered, tainted) != tainted)
        {
            m_recording.SetKind(id, tainted ? "altered" : "corrected");
        }
        if (fate == LeachFate::HEAD_DIED || fate == LeachFate::REJECTED)
        {
            const bool isResent = std::exchange(reading.rejected, fate == LeachFate::REJECTED);
            reading.holder = GetAssignment(isResent ? id : reading.holder).addressee;
            m_recording.Hop(id, reading.holder);
        }
        const bool isInTheAir = fate == LeachFate::CHANNEL_BUSY ||
                                fate == LeachFate::LOST_TO_HEAD || fate == LeachFate::LOST_TO_BASE;
        reading.jammed = isInTheAir && MetBurst(reading);
    }

    /// Whether a burst overlapped the message that its holder has just sent to a living node. The
    /// radios decide whether it is lost: this only names the cause.
    bool MetBurst(const Reading& reading) const
    {
        const auto& turn = GetAssignment(reading.holder);
        const Time start = reading.made + m_network->GetTimetable().slot * turn.slot;
        return m_jammedUntil[turn.channel - LeachTimetable::COMMON_CHANNEL] > start &&
               (turn.addressee == LEACH_BASE || !m_sensors[turn.addressee].died);
    }

    void OnFate(LeachId id, LeachFate fate, bool)
    {
        const auto& reading = m_readings[id];
        const bool ranOut = fate == LeachFate::SENDER_DIED || fate == LeachFate::HEAD_DIED;
        m_recording.End(id,
                        reading.jammed ? "jammed" : m_fates[static_cast<std::size_t>(fate)],
                        ranOut ? m_sensors[reading.holder].died : reading.changed);
    }

    Recording& m_recording;
    const Ptr<LeachNetwork> m_network;
    const std::span<const char* const> m_fates;
    const uint32_t m_base{m_network->GetBaseStation()->GetNode()->GetId()};
    std::vector<Sensor> m_sensors{m_network->GetSensors().size()};
    std::vector<Reading> m_readings{m_sensors.size()};
    std::array<Time, 1 + LeachTimetable::CLUSTER_CHANNELS> m_jammedUntil;
    uint32_t m_round{0};
};

} // namespace ns3

#endif
