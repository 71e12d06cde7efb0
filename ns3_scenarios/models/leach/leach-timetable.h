#ifndef NETDUEL_LEACH_TIMETABLE_H
#define NETDUEL_LEACH_TIMETABLE_H

#include "leach-frame.h"

namespace ns3
{

enum class LeachProtocol
{
    LEACH,   ///< Heads advertise, and members join the loudest.
    LEACH_C, ///< The base station forms the clusters.
    DIRECT,  ///< No clusters and no set-up.
    SEP,     ///< LEACH, in which a sensor's share of turns follows its first energy.
    DEEC,    ///< LEACH, in which that share also follows the energy that is left.
    HEED,    ///< Heads elect themselves so that no two are near each other.
    PEGASIS, ///< One chain, with a leader that changes in each round.
    ROBUST   ///< LEACH, in which members avoid heads that have misbehaved.
};

/// What set-up tells one sensor about the rest of the round.
struct LeachAssignment
{
    enum Role
    {
        DIRECT,
        MEMBER,
        HEAD,
        LINK ///< In a chain, it merges what it receives and passes that on to a sensor.
    };

    Role role;
    LeachId addressee;
    uint8_t channel;
    uint32_t slot;           ///< Where its own message or aggregate starts.
    uint32_t listenSlot{0};  ///< Where the first message for it starts.
    uint32_t listenEnd{0};   ///< Where the last one has ended.
    bool sharesSlots{false}; ///< A malicious head gave other members the same slots.
};

/**
 * When everything happens in a round, which all nodes know in advance.
 *
 * Set-up times count from the start of the round, and slots from the start of a period. The
 * set-up windows are those for 100 sensors, stretched in proportion for more.
 */
struct LeachTimetable
{
    static constexpr uint8_t COMMON_CHANNEL = 11;
    static constexpr uint32_t CLUSTER_CHANNELS = 15;
    static constexpr uint32_t HEED_ITERATIONS = 13; ///< The last is for sensors without a head
    static constexpr double HEED_ITERATION_MS = 20;

    /// There is one flag per sensor. Heads may inspect a watched sensor, which needs more slots.
    LeachTimetable(LeachProtocol protocol, std::vector<bool> watched, uint32_t messageBytes);

    /// Where fragment i starts in its message; i may be `fragments`, for the end.
    uint32_t GetFragmentOffset(uint32_t i) const;
    uint32_t GetSlotsOf(LeachId member) const;
    Time GetSetUpTime(double millisecondsPerHundred) const;
    /// How long after the joining the head of this rank, among so many, announces its schedule.
    Time GetScheduleDelay(uint32_t rank, uint32_t heads) const;
    Time GetStatusTime(LeachId sensor) const;
    Time GetAssignmentTime(uint32_t frame) const;

    LeachAssignment AssignDirect(LeachId sensor) const;
    LeachAssignment AssignHead(uint32_t rank,
                               uint32_t heads,
                               const std::vector<LeachId>& members) const;
    /// For the sensor at this place of a chain. The lead moves on by one place in each round.
    LeachAssignment AssignLink(std::span<const LeachId> chain,
                               uint32_t place,
                               uint32_t round) const;

    std::vector<bool> watched;
    uint32_t sensors;
    uint32_t messageBytes;
    uint32_t fragments;
    uint32_t idBytes;
    uint32_t idsPerFrame;
    uint32_t assignmentFrames;
    uint32_t slots;
    Time slot;
    Time period;
    Time notice;      ///< The first part of a set-up, in which the base station may speak
    Time advertising; ///< Until members choose their heads
    Time joining;     ///< From then until heads announce their schedules
    Time setUp;
};

} // namespace ns3

#endif
