#ifndef NETDUEL_ROBUST_SET_UP_H
#define NETDUEL_ROBUST_SET_UP_H

#include "leach-set-up.h"

#include <unordered_map>

namespace ns3
{

/**
 * LEACH's set-up for a sensor that remembers which heads have misbehaved, and does not join them.
 *
 * A head has misbehaved if it advertises more often than LEACH's rotation allows, if its schedule
 * gives members the same slots, or if the base station's receipt shows that it passed on too few
 * readings. Each offence is remembered four times as long as the one before. Honest sensors lead
 * more often to make up for those that they distrust.
 *
 * Scope and limitations: sensors share no opinions, and addresses and receipts cannot be forged.
 */
class RobustSetUp : public LeachDistributedSetUp
{
  public:
    using LeachDistributedSetUp::LeachDistributedSetUp;
    double GetHeadShare() const override;
    void Begin(bool elected) override;
    void Receive(LeachId sender, const LeachFrame& frame) override;

  private:
    struct Record
    {
        std::array<int64_t, 2> advertised{INT32_MIN,
                                          INT32_MIN}; ///< The last two rounds, oldest first
        uint32_t offences{0};
        int64_t distrustedUntil{0};
    };

    /// A head that this sensor sent to, and the sensors that its schedule named, with the head.
    struct Cluster
    {
        LeachId head;
        uint32_t size;
    };

    std::optional<double> Rate(LeachId head, const LeachFrame& advertisement) override;
    void ReadSchedule(const LeachFrame& frame) override;
    void ReadReceipt(const LeachFrame& frame);
    void Distrust(LeachId head);
    bool IsDistrusted(const Record& record) const;

    std::unordered_map<LeachId, Record> m_records;
    std::optional<Cluster> m_cluster;
    std::optional<Cluster> m_lastCluster;
};

} // namespace ns3

#endif
