// Labelled frames as a NumPy .npy file of records.

#ifndef SPOOFING_FRAME_EXPORT_H
#define SPOOFING_FRAME_EXPORT_H

#include "held-frame.h"
#include "ns3_scenarios/models/spoofing-detector/spoofing-detector.h"

#include <fstream>

namespace ns3
{

class FrameExport
{
  public:
    /// With no antennas, the records hold no responses. A failed write throws.
    FrameExport(const std::string& path, uint64_t frames, uint32_t antennas, uint32_t subcarriers);

    void Write(uint32_t step, const HeldFrame& frame, const SpoofingDetector::Verdict& verdict);

    void Close();

  private:
    template <typename T>
    void Put(T value)
    {
        m_file.write(reinterpret_cast<const char*>(&value), sizeof(T));
    }

    std::ofstream m_file;
    uint32_t m_antennas;
};

} // namespace ns3

#endif
