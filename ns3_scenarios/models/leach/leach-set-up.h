#ifndef NETDUEL_LEACH_SET_UP_H
#define NETDUEL_LEACH_SET_UP_H

#include "leach-sensor.h"

#include <set>

namespace ns3
{

/// A sensor's part in forming clusters. A sensor that it gives no assignment sends direct.
class LeachSetUp
{
  public:
    explicit LeachSetUp(LeachSensor& sensor);
    virtual ~LeachSetUp() = default;
    /// The share of rounds in which this sensor should volunteer, before its energy is weighed.
    virtual double GetHeadShare() const;
    virtual void Begin(bool elected) = 0;
    virtual void Receive(LeachId sender, const LeachFrame& frame) = 0;

  protected:
    LeachSensor& m_sensor;
    const LeachNetwork& m_network;
    const LeachTimetable& m_timetable;
};

/// LEACH: heads advertise, the others join the loudest, and each head announces its schedule.
class LeachDistributedSetUp : public LeachSetUp
{
  public:
    using LeachSetUp::LeachSetUp;
    void Begin(bool elected) override;
    void Receive(LeachId sender, const LeachFrame& frame) override;

  protected:
    /// A member joins the head with the highest rating, and never one without a rating.
    virtual std::optional<double> Rate(LeachId head, const LeachFrame& advertisement);
    /// Gets each frame of the chosen head's schedule.
    virtual void ReadSchedule(const LeachFrame& frame);

    /// Forgets the last round, and starts to listen.
    void Open();
    void Lead();
    void Advertise(uint16_t cost = 0);
    void Join();
    void AwaitTurn();
    Time DrawTime(double fromMs, double toMs) const;

    bool m_leading{false};
    std::optional<LeachId> m_head;

  private:
    void Announce(uint32_t rank, uint32_t heads);

    double m_headsRating{0};
    std::set<LeachId> m_otherHeads;
    std::set<LeachId> m_members;
};

/// LEACH-C: each sensor reports to the base station, which broadcasts everybody's head.
class LeachCentralSetUp : public LeachSetUp
{
  public:
    using LeachSetUp::LeachSetUp;
    void Begin(bool elected) override;
    void Receive(LeachId sender, const LeachFrame& frame) override;

  protected:
    /// @param elapsed The time since the round began
    void ReportAndListen(Time elapsed);
    /// Called once the whole list has arrived.
    virtual void TakePlace();

    std::vector<LeachId> m_list; ///< What the base station has broadcast: an entry per sensor

  private:
    void Report();
};

} // namespace ns3

#endif
