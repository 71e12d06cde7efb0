#include "leach-timetable.h"

#include "ns3_scenarios/models/sensor-radio/sensor-radio.h"

#include <algorithm>

namespace ns3
{

namespace
{

// Waking, one channel check, turning round, and the MAC's pause after a frame.
constexpr uint32_t SLOT_GUARD_US = 1200;
constexpr uint32_t NOTICE_MS = 2;
constexpr uint32_t STATUS_SLOT_MS = 5;
constexpr uint32_t ASSIGNMENT_SLOT_MS = 6;

uint32_t
DivideUp(uint32_t a, uint32_t b)
{
    return (a + b - 1) / b;
}

} // namespace

LeachTimetable::LeachTimetable(LeachProtocol protocol,
                               std::vector<bool> watched,
                               uint32_t messageBytes)
    : watched(watched),
      sensors(watched.size()),
      messageBytes(messageBytes),
      fragments(DivideUp(messageBytes, LeachFrame::MAX_BODY_BYTES)),
      idBytes(sensors < 0xff ? 1 : 2),
      idsPerFrame(LeachFrame::MAX_BODY_BYTES / idBytes),
      assignmentFrames(DivideUp(sensors, idsPerFrame)),
      slots((sensors + 1) * fragments + (fragments + 1) * std::ranges::count(watched, true) + 2),
      slot(SensorRadio::GetAirTime(LeachFrame::HEADER_BYTES + GetFragmentOffset(1)) +
           MicroSeconds(SLOT_GUARD_US)),
      period(slot * slots)
{
    NS_ABORT_MSG_IF(slots > UINT16_MAX, "a period of " << slots << " slots cannot be scheduled");
    if (protocol == LeachProtocol::PEGASIS)
    {
        notice = MilliSeconds(NOTICE_MS);
    }
    if (protocol == LeachProtocol::LEACH_C || protocol == LeachProtocol::PEGASIS)
    {
        setUp = GetAssignmentTime(assignmentFrames);
    }
    else if (protocol != LeachProtocol::DIRECT)
    {
        const bool iterates = protocol == LeachProtocol::HEED;
        advertising = GetSetUpTime(iterates ? HEED_ITERATIONS * HEED_ITERATION_MS : 100);
        joining = GetSetUpTime(500);
        setUp = advertising + joining + GetSetUpTime(100);
    }
}

uint32_t
LeachTimetable::GetFragmentOffset(uint32_t i) const
{
    return i * (messageBytes / fragments) + std::min(i, messageBytes % fragments);
}

uint32_t
LeachTimetable::GetSlotsOf(LeachId member) const
{
    return watched[member] ? 2 * fragments + 1 : fragments;
}

Time
LeachTimetable::GetSetUpTime(double millisecondsPerHundred) const
{
    return MicroSeconds(std::llround(millisecondsPerHundred * 10 * std::max(100U, sensors)));
}

Time
LeachTimetable::GetScheduleDelay(uint32_t rank, uint32_t heads) const
{
    return GetSetUpTime(1 + rank * std::min(6.0, 90.0 / heads));
}

Time
LeachTimetable::GetStatusTime(LeachId sensor) const
{
    return notice + MilliSeconds(STATUS_SLOT_MS * sensor);
}

Time
LeachTimetable::GetAssignmentTime(uint32_t frame) const
{
    return GetStatusTime(sensors) + MilliSeconds(ASSIGNMENT_SLOT_MS * frame);
}

LeachAssignment
LeachTimetable::AssignDirect(LeachId sensor) const
{
    return {LeachAssignment::DIRECT, LEACH_BASE, COMMON_CHANNEL, 1 + sensor * fragments};
}

LeachAssignment
LeachTimetable::AssignHead(uint32_t rank, uint32_t heads, const std::vector<LeachId>& members) const
{
    uint32_t listening = 0;
    for (const auto member : members)
    {
        listening += GetSlotsOf(member);
    }
    // With more heads than channels, those that share a channel take equal parts of the period.
    const uint32_t part = (slots - 2) / DivideUp(heads, CLUSTER_CHANNELS);
    const uint32_t first =
        1 + std::min(rank / CLUSTER_CHANNELS * part, slots - 2 - listening - fragments);
    const uint8_t channel = COMMON_CHANNEL + 1 + rank % CLUSTER_CHANNELS;
    return {LeachAssignment::HEAD,
            LEACH_BASE,
            channel,
            first + listening,
            first,
            first + listening};
}

LeachAssignment
LeachTimetable::AssignLink(std::span<const LeachId> chain, uint32_t place, uint32_t round) const
{
    // Each side takes its turns from its far end. The leader's two neighbours come last, so that
    // it listens only once.
    const uint32_t last = chain.size() - 1;
    const uint32_t leader = round % chain.size();
    const uint32_t neighbours = (leader > 0) + (leader < last);
    const auto startOf = [&](uint32_t at) {
        const uint32_t turn = at == leader       ? last
                              : at + 1 == leader ? last - neighbours
                              : at == leader + 1 ? last - 1
                              : at < leader      ? at
                                                 : leader - (leader > 0) + last - at;
        return 1 + turn * fragments;
    };
    constexpr uint8_t CHANNEL = COMMON_CHANNEL + 1;
    const uint32_t own = startOf(place);
    if (place == leader)
    {
        return {LeachAssignment::HEAD, LEACH_BASE, CHANNEL, own, own - neighbours * fragments, own};
    }
    const int inwards = place < leader ? 1 : -1;
    LeachAssignment link{LeachAssignment::LINK, chain[place + inwards], CHANNEL, own};
    if (place > 0 && place < last)
    {
        link.listenSlot = startOf(place - inwards);
        link.listenEnd = link.listenSlot + fragments;
    }
    return link;
}

} // namespace ns3
