// A frame that Bob has decoded, and that waits for its verdict.

#ifndef SPOOFING_HELD_FRAME_H
#define SPOOFING_HELD_FRAME_H

#include "ns3/matrix-array.h"
#include "ns3/nstime.h"

namespace ns3
{

struct HeldFrame
{
    uint64_t uid;
    Time time;
    Ptr<const ComplexMatrixArray> response;
    bool authentic; ///< Bob learns this only if he checks the tag
    bool checked;
};

} // namespace ns3

#endif
