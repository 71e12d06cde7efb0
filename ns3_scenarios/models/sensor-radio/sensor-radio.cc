#include "sensor-radio.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/lr-wpan-csmaca.h"
#include "ns3/mobility-model.h"
#include "ns3/node.h"
#include "ns3/simulator.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("SensorRadio");
NS_OBJECT_ENSURE_REGISTERED(SensorRadio);

namespace
{

constexpr uint16_t PAN_ID = 1;
constexpr uint32_t PHY_HEADER_BYTES = 6;
constexpr uint32_t MAC_OVERHEAD_BYTES = 11;
constexpr uint32_t ACK_BYTES = 5;
constexpr uint32_t BYTE_US = 32;

} // namespace

TypeId
SensorRadio::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::SensorRadio")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<SensorRadio>()
            .AddAttribute("RxSensitivity",
                          "Power in dBm at which 1% of 20-byte frames are lost.",
                          DoubleValue(-95),
                          MakeDoubleAccessor(&SensorRadio::m_sensitivityDbm),
                          MakeDoubleChecker<double>(-106.58, -85))
            .AddTraceSource("FrameTx",
                            "A frame or acknowledgement starts: bytes on air, and the addressee.",
                            MakeTraceSourceAccessor(&SensorRadio::m_frameTxTrace),
                            "ns3::SensorRadio::FrameTxCallback")
            .AddTraceSource("FrameRx",
                            "The radio locks on to a frame, whoever it is for: bytes on air.",
                            MakeTraceSourceAccessor(&SensorRadio::m_frameRxTrace),
                            "ns3::SensorRadio::FrameRxCallback")
            .AddTraceSource("TxPower",
                            "The transmit power changes, in dBm. It starts at 0.",
                            MakeTraceSourceAccessor(&SensorRadio::m_txPowerTrace),
                            "ns3::SensorRadio::TxPowerCallback");
    return tid;
}

Time
SensorRadio::GetAirTime(uint32_t payloadBytes)
{
    return MicroSeconds(BYTE_US * (payloadBytes + MAC_OVERHEAD_BYTES + PHY_HEADER_BYTES));
}

void
SensorRadio::Install(Ptr<Node> node, Ptr<SpectrumChannel> medium, uint16_t address)
{
    m_device = CreateObject<lrwpan::LrWpanNetDevice>();
    m_phy = m_device->GetPhy();
    m_mac = m_device->GetMac();
    m_phy->SetMobility(node->GetObject<MobilityModel>());
    m_device->SetChannel(medium);
    node->AddDevice(m_device);
    m_device->Initialize(); // Installs the device's own MAC callbacks, so ours come after it.

    m_phy->SetRxSensitivity(m_sensitivityDbm);
    // The MAC draws its first sequence number before it can be given a stream.
    m_mac->m_macDsn = SequenceNumber8(address);
    m_mac->SetPanId(PAN_ID);
    m_mac->SetShortAddress(Mac16Address(address));
    m_mac->SetMcpsDataConfirmCallback(MakeCallback(&SensorRadio::OnConfirm, this));
    m_mac->SetMcpsDataIndicationCallback(MakeCallback(&SensorRadio::OnIndication, this));
    m_mac->TraceConnectWithoutContext("MacStateValue",
                                      MakeCallback(&SensorRadio::OnMacState, this));
    m_phy->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(&SensorRadio::OnTxBegin, this));
    m_phy->TraceConnectWithoutContext("PhyRxBegin", MakeCallback(&SensorRadio::OnRxBegin, this));
    if ((m_sparse = DynamicCast<LrWpanSparseChannel>(medium)))
    {
        m_handle = m_sparse->AddRadio(m_phy);
    }
    PowerDown();
}

void
SensorRadio::DoDispose()
{
    m_queue.clear();
    m_device = nullptr;
    m_phy = nullptr;
    m_mac = nullptr;
    m_sparse = nullptr;
    m_receive.Nullify();
    m_sent.Nullify();
}

Ptr<lrwpan::LrWpanNetDevice>
SensorRadio::GetDevice() const
{
    return m_device;
}

int64_t
SensorRadio::AssignStreams(int64_t stream)
{
    // The device's own AssignStreams gives its PHY and its back-off the same stream.
    const int64_t used = m_phy->AssignStreams(stream);
    return used + m_mac->AssignStreams(stream + used);
}

void
SensorRadio::SetReceiveCallback(ReceiveCallback callback)
{
    m_receive = callback;
}

void
SensorRadio::SetSentCallback(Callback<void, bool> callback)
{
    m_sent = callback;
}

void
SensorRadio::Send(Frame frame)
{
    const bool busy = m_sending || !m_queue.empty();
    if (frame.payload->GetSize() > MAX_PAYLOAD_BYTES || (busy && frame.access == Access::SLOT))
    {
        if (!m_sent.IsNull())
        {
            m_sent(false);
        }
        return;
    }
    m_queue.push_back(std::move(frame));
    Settle();
}

void
SensorRadio::Flush()
{
    m_queue.clear();
}

void
SensorRadio::Listen()
{
    m_listen = true;
    Settle();
}

void
SensorRadio::Sleep()
{
    m_listen = false;
    Settle();
}

void
SensorRadio::Tune(uint8_t channel)
{
    m_channel = channel;
    Settle();
}

void
SensorRadio::MeasureSignal(bool enable)
{
    m_measure = enable;
}

double
SensorRadio::GetSignalDbm() const
{
    return m_signalDbm;
}

void
SensorRadio::Settle()
{
    if (m_sending || !m_macIdle)
    {
        return;
    }
    if (m_channel != m_phy->GetCurrentChannelNum())
    {
        PowerDown();
        const auto pib = Create<lrwpan::PhyPibAttributes>();
        pib->phyCurrentChannel = m_channel;
        m_phy->PlmeSetAttributeRequest(lrwpan::phyCurrentChannel, pib);
        if (m_sparse)
        {
            m_sparse->Tune(m_handle, m_channel);
        }
    }
    if (m_queue.empty() && !m_listen)
    {
        PowerDown();
    }
    else if (const Time wait = m_receivingUntil - Simulator::Now();
             !m_awake && wait.IsStrictlyPositive())
    {
        // A PHY that locks on to a frame while one it abandoned is still on the air can hang.
        Simulator::Schedule(wait, &SensorRadio::Settle, this);
    }
    else if (!m_queue.empty())
    {
        Dispatch();
    }
    else if (!m_awake)
    {
        PowerUp();
        m_phy->PlmeSetTRXStateRequest(lrwpan::IEEE_802_15_4_PHY_RX_ON);
    }
}

void
SensorRadio::PowerDown()
{
    if (std::exchange(m_awake, false))
    {
        m_phy->PlmeSetTRXStateRequest(lrwpan::IEEE_802_15_4_PHY_FORCE_TRX_OFF);
        if (m_sparse)
        {
            m_sparse->SetAwake(m_handle, false);
        }
    }
}

void
SensorRadio::PowerUp()
{
    if (!std::exchange(m_awake, true) && m_sparse)
    {
        m_sparse->SetAwake(m_handle, true);
    }
}

void
SensorRadio::Dispatch()
{
    const Frame frame = std::move(m_queue.front());
    m_queue.pop_front();
    if (frame.powerDbm != m_powerDbm)
    {
        m_powerDbm = frame.powerDbm;
        const auto pib = Create<lrwpan::PhyPibAttributes>();
        pib->phyTransmitPower = m_powerDbm & 0x3f; // Six bits, two's complement.
        m_phy->PlmeSetAttributeRequest(lrwpan::phyTransmitPower, pib);
        m_txPowerTrace(m_powerDbm);
    }
    const auto csma = m_device->GetCsmaCa();
    csma->SetMacMinBE(frame.access == Access::SLOT ? 0 : 3);
    csma->SetMacMaxCSMABackoffs(frame.access == Access::SLOT ? 0 : 4);

    lrwpan::McpsDataRequestParams request;
    request.m_dstPanId = PAN_ID;
    request.m_dstAddr = Mac16Address(frame.to);
    request.m_txOptions = frame.access == Access::CSMA_ACK ? lrwpan::TX_OPTION_ACK : 0;
    NS_LOG_INFO("Sends " << frame.payload->GetSize() << " bytes to " << frame.to);
    m_addressee = frame.to;
    m_sending = true;
    PowerUp();
    m_mac->McpsDataRequest(request, frame.payload);
}

void
SensorRadio::OnMacState(lrwpan::MacState, lrwpan::MacState to)
{
    m_macIdle = to == lrwpan::MAC_IDLE;
    if (m_macIdle)
    {
        // The MAC is about to turn the receiver on, whatever we had asked for.
        PowerUp();
        Simulator::ScheduleNow(&SensorRadio::Settle, this);
    }
}

void
SensorRadio::OnConfirm(lrwpan::McpsDataConfirmParams params)
{
    m_sending = false;
    if (!m_sent.IsNull())
    {
        m_sent(params.m_status == lrwpan::MacStatus::SUCCESS);
    }
}

void
SensorRadio::OnIndication(lrwpan::McpsDataIndicationParams params, Ptr<Packet> payload)
{
    m_lastSender = params.m_srcAddr.ConvertToInt();
    if (!m_receive.IsNull())
    {
        m_receive(m_lastSender, payload);
    }
}

void
SensorRadio::OnTxBegin(Ptr<const Packet> frame)
{
    const uint32_t bytes = frame->GetSize();
    m_frameTxTrace(bytes + PHY_HEADER_BYTES, bytes == ACK_BYTES ? m_lastSender : m_addressee);
}

void
SensorRadio::OnRxBegin(Ptr<const Packet> frame)
{
    const uint32_t bytes = frame->GetSize() + PHY_HEADER_BYTES;
    m_receivingUntil = Simulator::Now() + MicroSeconds(BYTE_US * bytes);
    if (m_measure)
    {
        m_signalDbm = m_phy->GetCurrentSignalPsd();
    }
    NS_LOG_INFO("Locks on to a frame of " << bytes << " bytes");
    m_frameRxTrace(bytes);
}

} // namespace ns3
