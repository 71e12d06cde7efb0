#ifndef NETDUEL_JAMMING_USER_H
#define NETDUEL_JAMMING_USER_H

#include "ns3_scenarios/models/multichannel/channel-plan.h"

#include "ns3/lr-wpan-net-device.h"
#include "ns3/node.h"
#include "ns3/pcap-file-wrapper.h"

#include <optional>

namespace ns3
{

/// A sender and its receiver, which hop together. The sender has one try in each slot.
class HoppingUser
{
  public:
    static constexpr uint32_t PAYLOAD_BYTES = 20;

    HoppingUser(Ptr<Node> sender, Ptr<Node> receiver, Ptr<ChannelPlan> plan, int64_t stream);

    /// Begins a slot on a channel, or in silence.
    void Hop(std::optional<uint32_t> channel);
    /// An ACK names no sender, so users that send together need different sequence numbers.
    void Send(uint8_t sequenceNumber);

    std::optional<uint32_t> GetChannel() const;
    bool HasSwitched() const;
    bool IsAcknowledged() const;
    /// When the last send was acknowledged, or given up.
    Time GetConfirmTime() const;

    /// Records every frame that either end puts on the air.
    void Capture(Ptr<PcapFileWrapper> file);

  private:
    Ptr<lrwpan::LrWpanNetDevice> AddRadio(Ptr<Node> node, int64_t stream);
    void Confirm(lrwpan::McpsDataConfirmParams confirm);

    Ptr<ChannelPlan> m_plan;
    Ptr<lrwpan::LrWpanNetDevice> m_sender;
    Ptr<lrwpan::LrWpanNetDevice> m_receiver;
    std::optional<uint32_t> m_channel;
    std::optional<uint32_t> m_tuned; ///< stays through silent slots
    bool m_switched{false};
    bool m_awaitingConfirm{false};
    bool m_acknowledged{false};
    Time m_confirmTime;
};

} // namespace ns3

#endif
