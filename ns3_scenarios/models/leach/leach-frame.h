#ifndef NETDUEL_LEACH_FRAME_H
#define NETDUEL_LEACH_FRAME_H

#include "ns3/nstime.h"
#include "ns3/packet.h"
#include "ns3/tag.h"

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace ns3
{

/// Sensors count from 0. Adding 1 gives the MAC's short address, so the base station has 0x0000.
using LeachId = uint16_t;
constexpr LeachId LEACH_BASE = 0xffff;
constexpr LeachId LEACH_EVERYONE = 0xfffe;

using LeachBytes = std::vector<uint8_t>;

/// The payload of a MAC frame: a 4-byte header and a body.
struct LeachFrame
{
    static constexpr uint32_t HEADER_BYTES = 4;
    static constexpr uint32_t MAX_BODY_BYTES = 112;

    // Above the MAC's command codes, which it looks for even in data, and below 6LoWPAN's.
    enum Type : uint8_t
    {
        ADVERTISE = 0x10, ///< value: under HEED, the head's cost.
        JOIN,
        SCHEDULE,   ///< index: channel. value: the first listed member's slot. body: member ids.
        STATUS,     ///< body: x, y and joules, as floats.
        ASSIGNMENT, ///< value: the first listed sensor. body: each sensor's head, or the chain.
        DATA,       ///< index: fragment.
        AGGREGATE,  ///< index: fragment. value: readings merged.
        VERDICT,    ///< index: a LeachVerdict.
        RESEND,     ///< index: fragment.
        VOLUNTEER,  ///< value: the cost of a sensor that may become HEED's head.
        REBUILD,    ///< The base station is about to build a new chain.
        RECEIPT     ///< value: the first head covered. body: the last, then heads and readings.
    };

    /// In a schedule's index: every member is given the first one's slots.
    static constexpr uint8_t SAME_SLOTS = 0x80;

    Type type;
    uint8_t index{0};
    uint16_t value{0};
    LeachBytes body{};

    Ptr<Packet> ToPacket() const;
    /// A payload too short to be ours gets a type that nobody handles.
    static LeachFrame Parse(Ptr<const Packet> packet);

    void AppendId(uint16_t id, uint32_t width);
    std::vector<uint16_t> ReadIds(uint32_t width) const;

    /// Frames that together tell every sensor how many readings arrived from its head.
    static std::vector<LeachFrame> MakeReceipts(const std::map<LeachId, uint16_t>& readings);
    /// The readings that arrived from this head, unless another frame covers it.
    std::optional<uint16_t> ReadReceipt(LeachId head) const;
};

enum class LeachVerdict : uint8_t
{
    NONE,
    PASS,
    FAIL
};

/// Whose readings a message holds and which were altered. For measurement: no node acts on it.
class LeachReadingsTag : public Tag
{
  public:
    struct Reading
    {
        LeachId sensor;
        uint16_t tainted;
    };

    static TypeId GetTypeId();
    TypeId GetInstanceTypeId() const override;
    uint32_t GetSerializedSize() const override;
    void Serialize(TagBuffer buffer) const override;
    void Deserialize(TagBuffer buffer) override;
    void Print(std::ostream& out) const override;

    std::vector<Reading> readings;
};

/// A message of this size that ends in the CRC-32 of the rest.
LeachBytes LeachMakeReading(LeachId sensor, uint32_t serial, uint32_t bytes);
bool LeachChecksumHolds(std::span<const uint8_t> message);

/// Joins the fragments that a sender puts in consecutive slots.
class LeachReassembler
{
  public:
    LeachReassembler(uint32_t fragments, Time slot);
    /// The whole message if this fragment completes it, else null. Valid until the next call.
    const LeachBytes* Add(LeachId sender, const LeachFrame& fragment);

  private:
    struct Partial
    {
        LeachBytes bytes;
        uint32_t next{0};
        Time deadline;
    };

    uint32_t m_fragments;
    Time m_patience;
    std::unordered_map<LeachId, Partial> m_partials;
};

} // namespace ns3

#endif
