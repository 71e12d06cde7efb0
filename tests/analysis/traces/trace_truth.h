// What really happened to the packets of trace_writer.cc, from its sockets and its devices.

#pragma once

#include "ns3/ampdu-subframe-header.h"
#include "ns3/core-module.h"
#include "ns3/network-module.h"
#include "ns3/wifi-mac-header.h"
#include "ns3/wifi-phy.h"

#include <iomanip>
#include <iostream>
#include <map>

class Truth
{
  public:
    /// The time of sending also tells the packets apart.
    void Send(ns3::Ptr<ns3::Packet> packet)
    {
        packet->AddByteTag(ns3::TimestampTag(ns3::Simulator::Now()));
        ++m_sent;
    }

    void Arrive(ns3::Ptr<const ns3::Packet> packet)
    {
        ns3::TimestampTag tag;
        packet->FindFirstMatchingByteTag(tag);
        auto sent = tag.GetTimestamp();
        auto now = ns3::Simulator::Now();
        ++m_received;
        m_delay += now - sent;
        m_sinceQueued += now - (m_queued.contains(sent) ? m_queued[sent] : m_transmitted[sent]);
        m_sinceTransmitted += now - m_transmitted[sent];
        m_arrived.push_back(sent);
    }

    void Answered(uint16_t, ns3::Time roundTrip)
    {
        ++m_answered;
        m_roundTrips += roundTrip;
    }

    /// Notes when each packet first enters a device's queue, and when it first leaves it.
    void Watch(ns3::Ptr<ns3::Node> sender)
    {
        using namespace ns3;
        using Hook = Callback<void, Ptr<const Packet>>;
        auto device = "/NodeList/" + std::to_string(sender->GetId()) + "/DeviceList/*/";
        Hook queued([this](Ptr<const Packet> p) { Note(m_queued, p); });
        Hook transmitted([this](Ptr<const Packet> p) { Note(m_transmitted, p); });
        Config::ConnectWithoutContextFailSafe(device + "TxQueue/Enqueue", queued);
        Config::ConnectWithoutContextFailSafe(device + "TxQueue/Dequeue", transmitted);
        Config::ConnectWithoutContextFailSafe(device +
                                                  "$ns3::lrwpan::LrWpanNetDevice/Mac/MacTxEnqueue",
                                              transmitted);
        Config::ConnectWithoutContextFailSafe(
            device + "$ns3::WifiNetDevice/Phys/*/PhyTxBegin",
            Callback<void, Ptr<const Packet>, double>(
                [transmitted](Ptr<const Packet> p, double) { transmitted(p); }));
    }

    /// A socket gets the parts of an A-MPDU one by one, and in order. A device logs them at its
    /// end.
    void WatchStation(ns3::Ptr<ns3::Node> receiver)
    {
        using namespace ns3;
        Config::ConnectWithoutContextFailSafe(
            "/NodeList/" + std::to_string(receiver->GetId()) +
                "/DeviceList/*/$ns3::WifiNetDevice/Phys/*/MonitorSnifferRx",
            MakeCallback(&Truth::Decoded, this));
    }

    void Print()
    {
        auto transmitted = m_transmitted.size();
        ns3::Time untilDecoded;
        for (auto sent : m_arrived)
        {
            untilDecoded += m_decoded[sent] - m_transmitted[sent];
        }
        std::cout << std::setprecision(12) << "{\"sent\": " << m_sent
                  << ", \"received\": " << m_received << ", \"delay_s\": " << m_delay.GetSeconds()
                  << ", \"transmitted\": " << transmitted
                  << ", \"since_queued_s\": " << m_sinceQueued.GetSeconds()
                  << ", \"since_transmitted_s\": " << m_sinceTransmitted.GetSeconds()
                  << ", \"until_decoded_s\": " << untilDecoded.GetSeconds()
                  << ", \"answered\": " << m_answered
                  << ", \"round_trips_s\": " << m_roundTrips.GetSeconds() << "}\n";
    }

  private:
    using Times = std::map<ns3::Time, ns3::Time>;

    void Decoded(ns3::Ptr<const ns3::Packet> frame,
                 uint16_t,
                 ns3::WifiTxVector,
                 ns3::MpduInfo part,
                 ns3::SignalNoiseDbm,
                 uint16_t)
    {
        auto copy = frame->Copy();
        if (ns3::AmpduSubframeHeader delimiter; part.type != ns3::NORMAL_MPDU)
        {
            copy->RemoveHeader(delimiter);
        }
        ns3::WifiMacHeader header;
        copy->PeekHeader(header);
        if (header.IsFromDs())
        {
            Note(m_decoded, frame);
        }
    }

    static void Note(Times& times, ns3::Ptr<const ns3::Packet> frame)
    {
        for (auto tags = frame->GetByteTagIterator(); tags.HasNext();)
        {
            auto item = tags.Next();
            if (ns3::TimestampTag tag; item.GetTypeId() == tag.GetTypeId())
            {
                item.GetTag(tag);
                times.emplace(tag.GetTimestamp(), ns3::Simulator::Now());
            }
        }
    }

    uint32_t m_sent = 0;
    uint32_t m_received = 0;
    uint32_t m_answered = 0;
    ns3::Time m_delay;
    ns3::Time m_sinceQueued;
    ns3::Time m_sinceTransmitted;
    ns3::Time m_roundTrips;
    Times m_queued;
    Times m_transmitted;
    Times m_decoded;
    std::vector<ns3::Time> m_arrived;
};
