#include "user.h"

#include "ns3_scenarios/models/multichannel/capturing-lr-wpan-phy.h"

#include "ns3/lr-wpan-csmaca.h"
#include "ns3/simulator.h"

namespace ns3
{

using namespace lrwpan;

constexpr uint16_t PAN_ID = 1;
constexpr int64_t TIE_STREAMS = 1000; // past those of all radios
// Wireshark would take zeros for a broken mesh header.
const std::vector<uint8_t> PAYLOAD(HoppingUser::PAYLOAD_BYTES, 0x3f);

HoppingUser::HoppingUser(Ptr<Node> sender,
                         Ptr<Node> receiver,
                         Ptr<ChannelPlan> plan,
                         int64_t stream)
    : m_plan(plan),
      m_sender(AddRadio(sender, stream)),
      m_receiver(AddRadio(receiver, stream + 1))
{
    m_sender->GetMac()->SetMcpsDataConfirmCallback(MakeCallback(&HoppingUser::Confirm, this));
}

Ptr<LrWpanNetDevice>
HoppingUser::AddRadio(Ptr<Node> node, int64_t stream)
{
    auto device = CreateObject<LrWpanNetDevice>();
    const auto phy = CreateObject<CapturingLrWpanPhy>();
    phy->SetTieStream(stream + TIE_STREAMS);
    device->SetPhy(phy);
    device->SetChannel(m_plan->GetMedium(0));
    node->AddDevice(device);
    device->Initialize();
    device->GetPhy()->AssignStreams(stream);
    device->GetMac()->SetPanId(PAN_ID);
    device->GetMac()->SetShortAddress(Mac16Address(static_cast<uint16_t>(node->GetId() + 1)));
    device->GetMac()->SetMacMaxFrameRetries(0);
    device->GetMac()->SetMcpsDataIndicationCallback({});
    device->GetCsmaCa()->SetMacMinBE(0);
    device->GetCsmaCa()->SetMacMaxCSMABackoffs(0);
    // Mode 2 senses only 802.15.4 frames, so a send goes ahead under jamming.
    auto attributes = Create<PhyPibAttributes>();
    attributes->phyCCAMode = 2;
    device->GetPhy()->PlmeSetAttributeRequest(phyCCAMode, attributes);
    return device;
}

void
HoppingUser::Hop(std::optional<uint32_t> channel)
{
    NS_ABORT_MSG_IF(m_awaitingConfirm, "A send outlasted its slot");
    m_channel = channel;
    m_acknowledged = false;
    m_switched = channel && m_tuned && channel != m_tuned;
    if (channel)
    {
        m_tuned = channel;
        m_plan->Tune(m_sender->GetPhy(), *channel);
        m_plan->Tune(m_receiver->GetPhy(), *channel);
    }
}

void
HoppingUser::Send(uint8_t sequenceNumber)
{
    if (!m_channel)
    {
        return;
    }
    McpsDataRequestParams request;
    request.m_dstPanId = PAN_ID;
    request.m_dstAddr = m_receiver->GetMac()->GetShortAddress();
    request.m_txOptions = TX_OPTION_ACK;
    m_awaitingConfirm = true;
    m_sender->GetMac()->m_macDsn = SequenceNumber8(sequenceNumber);
    m_sender->GetMac()->McpsDataRequest(request, Create<Packet>(PAYLOAD.data(), PAYLOAD.size()));
}

void
HoppingUser::Confirm(McpsDataConfirmParams confirm)
{
    NS_ABORT_MSG_UNLESS(m_awaitingConfirm, "A send was confirmed twice");
    m_awaitingConfirm = false;
    m_acknowledged = confirm.m_status == MacStatus::SUCCESS;
    m_confirmTime = Simulator::Now();
}

std::optional<uint32_t>
HoppingUser::GetChannel() const
{
    return m_channel;
}

bool
HoppingUser::HasSwitched() const
{
    return m_switched;
}

bool
HoppingUser::IsAcknowledged() const
{
    return m_acknowledged;
}

Time
HoppingUser::GetConfirmTime() const
{
    return m_confirmTime;
}

void
HoppingUser::Capture(Ptr<PcapFileWrapper> file)
{
    const Callback<void, Ptr<const Packet>> write(
        [file](Ptr<const Packet> frame) { file->Write(Simulator::Now(), frame); });
    m_sender->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", write);
    m_receiver->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", write);
}

} // namespace ns3
