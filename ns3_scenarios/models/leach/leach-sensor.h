#ifndef NETDUEL_LEACH_SENSOR_H
#define NETDUEL_LEACH_SENSOR_H

#include "leach-attack.h"
#include "leach-network.h"
#include "ns3_scenarios/models/energy/battery.h"
#include "ns3_scenarios/models/sensor-radio/sensor-radio.h"

#include "ns3/application.h"
#include "ns3/random-variable-stream.h"
#include "ns3/simulator.h"

#include <memory>

namespace ns3
{

class LeachSetUp;
class LeachSteadyState;

/**
 * One sensor: its radio, its batteries and its turns as head.
 *
 * A LeachSetUp plays the first part of each round for it, and a LeachSteadyState the second. It
 * dies when any of its batteries is empty, which it checks before it wakes, sends or handles a
 * frame.
 */
class LeachSensor : public Application
{
  public:
    using MessageTxCallback = void (*)(uint32_t bytes, double metres);
    using MessageRxCallback = void (*)(uint32_t bytes);
    using JoulesCallback = void (*)(double joules);
    using VerdictCallback = void (*)(LeachId member, LeachVerdict verdict);
    using FrameCallback = void (*)(LeachId other, const LeachFrame& frame);
    using IdCallback = void (*)(LeachId sensor);

    static TypeId GetTypeId();
    /// The chance that a sensor which has not yet led in this epoch leads in this round.
    static double GetThreshold(double headShare, uint32_t round);

    LeachSensor();
    ~LeachSensor() override;

    void SetRadio(Ptr<SensorRadio> radio);
    void AddBattery(Ptr<Battery> battery);
    /// Asked before a watched member sends to its head: whether to alter the reading.
    void SetTamperCallback(Callback<bool, LeachId> callback);
    /// Asked when this head receives a watched member's reading: whether to inspect it.
    void SetInspectCallback(Callback<bool, LeachId> callback);
    /// Told whether an inspected reading is intact, and answers whether it passes. Without it, the
    /// detector never errs.
    void SetDetectorCallback(Callback<bool, bool> callback);
    /// Makes the sensor malicious. The caller assigns the attack's stream.
    void SetAttack(Ptr<LeachAttack> attack);
    int64_t AssignStreams(int64_t stream) override;

    LeachId GetId() const;
    Ptr<SensorRadio> GetRadio() const;
    const std::vector<Ptr<Battery>>& GetBatteries() const;
    /// Null for an honest sensor.
    Ptr<LeachAttack> GetAttack() const;
    bool IsWatched() const;
    /// Dies if it finds a battery empty. Returns whether it is still alive.
    bool UpdateAlive();
    /// What is left in its emptiest battery.
    double GetRemainingEnergy() const;
    /// The last round, from 0, that it began as a head.
    std::optional<uint32_t> GetLastRoundAsHead() const;
    const LeachAssignment& GetAssignment() const;

    // Called by the LeachNetwork.
    void Enrol(Ptr<LeachNetwork> network, LeachId id);
    bool Volunteer();
    void BeginRound(bool elected);
    void BeginPeriod(uint32_t period);

    // Called by its LeachSetUp and its LeachSteadyState.
    LeachNetwork& GetNetwork() const;
    /// Runs the action after the delay, if the sensor is still alive then.
    template <typename Action>
    void After(Time delay, Action action);
    void Send(LeachId to,
              const LeachFrame& frame,
              SensorRadio::Access access,
              int powerDbm = 0,
              const Tag* tag = nullptr);
    void Assign(const LeachAssignment& assignment);
    /// Counts this round as one of its turns as head.
    void NoteLead();
    /// As LeachAttack::Commits, and false for an honest sensor.
    bool Commits(LeachAttack::Kind attack);
    /// Uniform between 0 and 1.
    double DrawElection();
    double DrawTiming(double from, double to);

  private:
    friend class LeachSteadyState;

    void DoDispose() override;
    std::unique_ptr<LeachSetUp> CreateSetUp();
    void Debit(double joules);
    void OnReceive(uint16_t address, Ptr<Packet> payload);
    void OnFrameTx(uint32_t bytes, uint16_t address);

    bool m_watched;
    double m_mergeEnergy;
    double m_inspectEnergy;

    Ptr<LeachNetwork> m_network;
    LeachId m_id{0};
    Ptr<SensorRadio> m_radio;
    Ptr<LeachAttack> m_attack;
    double m_firstEnergy{0};
    std::vector<Ptr<Battery>> m_batteries;
    Ptr<UniformRandomVariable> m_electionRandom;
    Ptr<UniformRandomVariable> m_timingRandom;
    std::unique_ptr<LeachSetUp> m_setUp;
    std::unique_ptr<LeachSteadyState> m_steadyState;
    LeachAssignment m_assignment{};
    bool m_settingUp{false};
    bool m_alive{true};
    std::optional<uint32_t> m_lastRoundAsHead;
    Callback<bool, LeachId> m_tamper;
    Callback<bool, LeachId> m_inspect;
    Callback<bool, bool> m_detector;

    TracedCallback<LeachId, const LeachFrame&> m_txTrace;
    TracedCallback<LeachId, const LeachFrame&> m_rxTrace;
    TracedCallback<uint32_t, double> m_frameTxTrace;
    TracedCallback<uint32_t, double> m_messageTxTrace;
    TracedCallback<uint32_t> m_messageRxTrace;
    TracedCallback<double> m_mergeTrace;
    TracedCallback<LeachId, LeachVerdict> m_judgedTrace;
    TracedCallback<LeachId, LeachVerdict> m_verdictTrace;
    TracedCallback<LeachId> m_resendTrace;
    TracedCallback<LeachId> m_deathTrace;
};

template <typename Action>
void
LeachSensor::After(Time delay, Action action)
{
    Simulator::ScheduleWithContext(GetNode()->GetId(), delay, [this, action] {
        if (UpdateAlive())
        {
            action();
        }
    });
}

} // namespace ns3

#endif
