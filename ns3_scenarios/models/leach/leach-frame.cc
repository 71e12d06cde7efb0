#include "leach-frame.h"

#include "ns3/crc32.h"
#include "ns3/simulator.h"

#include <array>
#include <cstring>

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(LeachReadingsTag);

Ptr<Packet>
LeachFrame::ToPacket() const
{
    NS_ASSERT(body.size() <= MAX_BODY_BYTES);
    std::array<uint8_t, HEADER_BYTES + MAX_BODY_BYTES> bytes{type,
                                                             index,
                                                             static_cast<uint8_t>(value >> 8),
                                                             static_cast<uint8_t>(value)};
    std::ranges::copy(body, bytes.begin() + HEADER_BYTES);
    return Create<Packet>(bytes.data(), HEADER_BYTES + body.size());
}

LeachFrame
LeachFrame::Parse(Ptr<const Packet> packet)
{
    std::array<uint8_t, HEADER_BYTES + MAX_BODY_BYTES> bytes;
    const uint32_t size = packet->CopyData(bytes.data(), bytes.size());
    if (size < HEADER_BYTES)
    {
        return {Type{}};
    }
    return {Type{bytes[0]},
            bytes[1],
            static_cast<uint16_t>(bytes[2] << 8 | bytes[3]),
            {bytes.begin() + HEADER_BYTES, bytes.begin() + size}};
}

void
LeachFrame::AppendId(uint16_t id, uint32_t width)
{
    if (width == 2)
    {
        body.push_back(id >> 8);
    }
    body.push_back(id & 0xff);
}

std::vector<uint16_t>
LeachFrame::ReadIds(uint32_t width) const
{
    std::vector<uint16_t> ids;
    for (std::size_t i = 0; i + width <= body.size(); i += width)
    {
        ids.push_back(width == 2 ? body[i] << 8 | body[i + 1] : body[i]);
    }
    return ids;
}

std::vector<LeachFrame>
LeachFrame::MakeReceipts(const std::map<LeachId, uint16_t>& readings)
{
    constexpr std::size_t HEADS_PER_FRAME = (MAX_BODY_BYTES - 2) / 4;
    const std::vector entries(readings.begin(), readings.end());
    std::vector<LeachFrame> frames;
    std::size_t next = 0;
    do
    {
        const std::size_t end = std::min(entries.size(), next + HEADS_PER_FRAME);
        LeachFrame& frame = frames.emplace_back(RECEIPT, 0, next ? entries[next].first : 0);
        frame.AppendId(end < entries.size() ? entries[end].first - 1 : UINT16_MAX, 2);
        for (; next < end; ++next)
        {
            frame.AppendId(entries[next].first, 2);
            frame.AppendId(entries[next].second, 2);
        }
    } while (next < entries.size());
    return frames;
}

std::optional<uint16_t>
LeachFrame::ReadReceipt(LeachId head) const
{
    const auto numbers = ReadIds(2);
    if (numbers.empty() || head < value || head > numbers[0])
    {
        return std::nullopt;
    }
    for (std::size_t i = 1; i + 1 < numbers.size(); i += 2)
    {
        if (numbers[i] == head)
        {
            return numbers[i + 1];
        }
    }
    return 0;
}

TypeId
LeachReadingsTag::GetTypeId()
{
    static TypeId tid = TypeId("ns3::LeachReadingsTag")
                            .SetParent<Tag>()
                            .SetGroupName("Netduel")
                            .AddConstructor<LeachReadingsTag>();
    return tid;
}

TypeId
LeachReadingsTag::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
LeachReadingsTag::GetSerializedSize() const
{
    return sizeof(uint16_t) + readings.size() * sizeof(Reading);
}

void
LeachReadingsTag::Serialize(TagBuffer buffer) const
{
    buffer.WriteU16(readings.size());
    for (const auto& [sensor, tainted] : readings)
    {
        buffer.WriteU16(sensor);
        buffer.WriteU16(tainted);
    }
}

void
LeachReadingsTag::Deserialize(TagBuffer buffer)
{
    readings.resize(buffer.ReadU16());
    for (auto& [sensor, tainted] : readings)
    {
        sensor = buffer.ReadU16();
        tainted = buffer.ReadU16();
    }
}

void
LeachReadingsTag::Print(std::ostream& out) const
{
    out << "readings=" << readings.size();
}

LeachBytes
LeachMakeReading(LeachId sensor, uint32_t serial, uint32_t bytes)
{
    NS_ASSERT(bytes >= 2 * sizeof(uint32_t));
    LeachBytes message(bytes);
    const uint32_t sample = serial << 16 | sensor;
    std::memcpy(message.data(), &sample, sizeof(sample));
    const uint32_t crc = CRC32Calculate(message.data(), bytes - sizeof(crc));
    std::memcpy(message.data() + bytes - sizeof(crc), &crc, sizeof(crc));
    return message;
}

bool
LeachChecksumHolds(std::span<const uint8_t> message)
{
    const uint32_t crc = CRC32Calculate(message.data(), message.size() - sizeof(crc));
    return std::memcmp(message.last(sizeof(crc)).data(), &crc, sizeof(crc)) == 0;
}

LeachReassembler::LeachReassembler(uint32_t fragments, Time slot)
    : m_fragments(fragments),
      m_patience(2 * slot)
{
}

const LeachBytes*
LeachReassembler::Add(LeachId sender, const LeachFrame& fragment)
{
    if (m_fragments == 1)
    {
        return &fragment.body;
    }
    auto& partial = m_partials[sender];
    const Time now = Simulator::Now();
    if (fragment.index == 0)
    {
        partial.bytes.clear();
    }
    else if (fragment.index != partial.next || now > partial.deadline)
    {
        partial.next = 0;
        return nullptr;
    }
    partial.bytes.insert(partial.bytes.end(), fragment.body.begin(), fragment.body.end());
    partial.next = fragment.index + 1;
    partial.deadline = now + m_patience;
    return partial.next == m_fragments ? &partial.bytes : nullptr;
}

} // namespace ns3
